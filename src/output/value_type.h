// What the bytes of a column mean. Numbers are as HBase's Bytes.toBytes writes them.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "base/status.h"

namespace hbulk::output {

enum class ValueType : uint8_t {
  kUndeclared,  // Shown as text where it is text.
  kString,
  kBinary,
  kShort,
  kInt,
  kLong,
  kFloat,
  kDouble,
  kBoolean,
  kDecimal,   // i32 scale | unscaled value, in two's complement of any length.
  kVerbatim,  // Already as the format has it. Users cannot declare it.
};

std::string_view NameOf(ValueType type);
Result<ValueType> ParseValueType(std::string_view name);

// Booleans count too.
inline bool IsNumeric(ValueType type) {
  return type > ValueType::kBinary && type != ValueType::kVerbatim;
}

// Zero if values vary in size.
size_t WidthOf(ValueType type);

// Whether `value` is one of that type. The error says what the type needs.
Status CheckValue(ValueType type, std::string_view value);

// Appends a checked number or boolean as JSON has it, except for NaN, Infinity and -Infinity, for
// which it returns false. Floats get the fewest digits that read back as the same value.
bool AppendNumber(Buffer& out, ValueType type, std::string_view value);

}  // namespace hbulk::output
