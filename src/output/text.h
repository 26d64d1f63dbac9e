// Bytes as text that stays readable and can always be turned back.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"

namespace hbulk::output {

// Text is UTF-8 without NUL, which few readers accept, and which mostly marks a binary number.
bool IsText(std::string_view bytes);

// Text stays as it is, except that a backslash that would start a \xNN becomes \x5C. Other bytes
// are written as Bytes.toStringBinary does. So FromBinary() restores every value.
void AppendReversibly(Buffer& out, PaddedView bytes);

// Whether `matches` any byte. Looks at all of them, so that the compiler can vectorise it.
template <typename Predicate>
bool AnyByte(std::string_view bytes, Predicate matches) {
  uint8_t found = 0;
  for (const char byte : bytes) found |= static_cast<uint8_t>(matches(static_cast<int8_t>(byte)));
  return found != 0;
}

// If so, every part of `bytes` is text too.
inline bool IsAsciiText(std::string_view bytes) {
  return !AnyByte(bytes, [](int8_t byte) { return byte <= 0; });
}

}  // namespace hbulk::output
