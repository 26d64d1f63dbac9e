// Bytes as text that stays readable and can always be turned back.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>

#include "base/buffer.h"

namespace hbulk::output {

using Lanes [[gnu::vector_size(16)]] = int8_t;  // Signed, so 0x80 and above are below zero.

// Whether any byte matches. `matches` takes Lanes, and sets those that do.
template <typename Predicate>
bool AnyByte(PaddedView bytes, Predicate matches) {
  const auto matches_at = [&](size_t at) {
    Lanes lanes;
    std::memcpy(&lanes, bytes.data() + at, sizeof(lanes));
    return matches(lanes);
  };
  constexpr Lanes kIndexes = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const size_t rest = bytes.size() % sizeof(Lanes);
  const size_t whole = bytes.size() - rest;
  Lanes found = matches_at(whole) & (kIndexes < static_cast<int8_t>(rest));
  for (size_t at = 0; at < whole; at += sizeof(Lanes)) found |= matches_at(at);
  const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(found);
  return (low | high) != 0;
}

// If so, every part of `bytes` is text too.
inline bool IsAsciiText(PaddedView bytes) {
  return !AnyByte(bytes, [](Lanes lanes) { return lanes <= 0; });
}

// Text is UTF-8 without NUL, which few readers accept, and which mostly marks a binary number.
bool IsText(PaddedView bytes);

// Text stays as it is, except that a backslash that would start a \xNN becomes \x5C. Other bytes
// are written as Bytes.toStringBinary does. So FromBinary() restores every value.
void AppendReversibly(Buffer& out, PaddedView bytes);
std::string Reversibly(std::string_view bytes);

}  // namespace hbulk::output
