#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "output/value_type.h"

namespace hbulk {

inline constexpr std::string_view kKeyName = "key";

// One --type.
struct DeclaredType {
  std::string name;  // A column's, or a qualifier alone, which stands for it in every family.
  output::ValueType type;

  // The row key has no family.
  bool IsFor(std::string_view family, std::string_view qualifier) const;
};

// The last that is for it counts.
output::ValueType DeclaredTypeOf(std::span<const DeclaredType> types, std::string_view family,
                                 std::string_view qualifier);

Result<std::vector<DeclaredType>> ParseDeclaredTypes(std::span<const std::string> texts);

}  // namespace hbulk
