#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/padded_view.h"

namespace hbulk::expr {

// Spark SQL's types of these names.
enum class Type : uint8_t { kBoolean, kInt, kBigint, kDouble, kString, kBinary };

std::string_view NameOf(Type type);
inline bool IsBytes(Type type) { return type >= Type::kString; }

enum class State : uint8_t {
  kValue,
  kNull,
  kFailed,  // As after an overflow. Only in results.
};

// One value for each row of a batch. Of the three lists, only the one for its type is used.
struct Values {
  std::vector<State> states;
  std::vector<int64_t> integers;  // Booleans too.
  std::vector<double> doubles;
  std::vector<PaddedView> bytes;  // Views into someone else's memory.

  size_t size() const { return states.size(); }
};

}  // namespace hbulk::expr
