// CRC-32, as zlib's and Java's, for strings of a few bytes. Libraries are tuned for long ones, and
// spend more on a call than this does on a cell.
#pragma once

#include <array>
#include <cstdint>

#include "base/padded_view.h"

namespace hbulk {

class ShortCrc {
 public:
  [[nodiscard]] ShortCrc With(PaddedView bytes) const {
    uint64_t state = state_;
    for (; bytes.size() > kWord; bytes = bytes.Skip(kWord)) {
      state = OfWord(state ^ LoadLittle<uint64_t>(bytes.data()));
    }
    // Leading zeros change nothing, so the last bytes can be padded in front. Shifting in halves
    // allows a shift by all 64 bits.
    const size_t kept = 4 * bytes.size();
    const size_t dropped = 4 * kWord - kept;
    const uint64_t word = state ^ LoadLittle<uint64_t>(bytes.data());
    ShortCrc result;
    result.state_ =
        OfWord(word << dropped << dropped) ^ static_cast<uint32_t>(state >> kept >> kept);
    return result;
  }

  uint32_t value() const { return ~state_; }

 private:
  static constexpr size_t kWord = sizeof(uint64_t);

  // What a byte adds when that many others follow it.
  static constexpr auto kTables = [] {
    constexpr uint32_t kPolynomial = 0xEDB88320;
    std::array<std::array<uint32_t, 256>, kWord> tables{};
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t state = byte;
      for (auto& table : tables) {
        for (int bit = 0; bit < 8; ++bit) state = state >> 1 ^ (state & 1) * kPolynomial;
        table[byte] = state;
      }
    }
    return tables;
  }();

  static uint32_t OfWord(uint64_t word) {
    uint32_t state = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < kWord; ++i) state ^= kTables[kWord - 1 - i][word >> 8 * i & 0xFF];
    return state;
  }

  uint32_t state_ = UINT32_MAX;
};

}  // namespace hbulk
