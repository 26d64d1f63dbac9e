// Characters in text that is usually, but not always, UTF-8.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/padded_view.h"

namespace hbulk::expr {

inline bool IsDigit(char byte) { return byte >= '0' && byte <= '9'; }
inline bool IsSpace(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
inline bool IsAscii(char byte) { return static_cast<uint8_t>(byte) < 0x80; }
inline bool IsContinuation(char byte) { return (byte & 0xC0) == 0x80; }

inline char LowerAscii(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte | 0x20) : byte;
}
inline char UpperAscii(char byte) {
  return byte >= 'a' && byte <= 'z' ? static_cast<char>(byte & ~0x20) : byte;
}

inline std::string InLowerCase(std::string_view word) {
  std::string lower(word);
  std::ranges::transform(lower, lower.begin(), LowerAscii);
  return lower;
}

// Negative unless `byte` is a hexadecimal digit.
inline int HexDigit(char byte) {
  const char lower = LowerAscii(byte);
  return IsDigit(byte) ? byte - '0' : lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}

// An odd first digit is a byte by itself. Returns false if any is not a digit.
inline bool StoreUnhexed(char* out, std::string_view digits) {
  int high = 0;
  bool completes = digits.size() % 2 == 1;
  for (const char digit : digits) {
    const int value = HexDigit(digit);
    if (value < 0) return false;
    if (completes) *out++ = static_cast<char>(high << 4 | value);
    high = value;
    completes = !completes;
  }
  return true;
}

inline bool AllAscii(PaddedView text) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  uint64_t seen = 0;
  for (; text.size() >= sizeof(seen); text = text.Skip(sizeof(seen))) {
    seen |= LoadLittle<uint64_t>(text.data());
  }
  seen |= LoadLittle<uint64_t>(text.data()) & ((uint64_t{1} << 8 * text.size()) - 1);
  return (seen & kHighBits) == 0;
}

// The size of the first character of a text that has one. As in Spark, its first byte decides.
inline size_t CharacterSize(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t size = lead < 0xC2 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 1;
  return std::min(size, text.size());
}

inline size_t CountCharacters(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); text.remove_prefix(CharacterSize(text))) ++count;
  return count;
}

// Up to `count` characters from the start.
inline PaddedView FirstCharacters(PaddedView text, size_t count) {
  if (AllAscii(text.First(count))) return text.First(count);
  size_t size = 0;
  for (; size < text.size() && count > 0; --count) size += CharacterSize(text.Skip(size));
  return text.First(size);
}

}  // namespace hbulk::expr
