// Keys and values are mostly a few bytes long. With spare bytes after them they can be copied and
// compared in whole words, with no call and no branch on their length.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

#include "base/bytes.h"

namespace hbulk {

inline constexpr size_t kPadding = 64;

// A byte string followed by at least kPadding readable bytes of any content.
class PaddedView : public std::string_view {
 public:
  constexpr PaddedView() : std::string_view(kNothing, kNothing) {}

  // The caller vouches for the padding, as for any part of a Buffer.
  constexpr PaddedView(const char* data, size_t size) : std::string_view(data, size) {}

  PaddedView First(size_t count) const { return {data(), std::min(count, size())}; }
  PaddedView Skip(size_t count) const { return {data() + count, size() - count}; }

 private:
  static constexpr char kNothing[kPadding] = {};
};

// Copies `bytes` and returns their end. May overwrite kPadding bytes past it.
inline char* StorePadded(char* out, PaddedView bytes) {
  constexpr size_t kStep = kPadding / 2;
  std::memcpy(out, bytes.data(), kStep);
  if (bytes.size() > kStep) {
    if (bytes.size() <= kPadding) {
      std::memcpy(out + kStep, bytes.data() + kStep, kStep);
    } else {
      std::memcpy(out + kStep, bytes.data() + kStep, bytes.size() - kStep);
    }
  }
  return out + bytes.size();
}

inline size_t CommonPrefix(PaddedView a, PaddedView b) {
  const size_t limit = std::min(a.size(), b.size());
  size_t common = 0;
  do {
    const uint64_t differing =
        LoadLittle<uint64_t>(a.data() + common) ^ LoadLittle<uint64_t>(b.data() + common);
    if (differing != 0) return std::min(limit, common + std::countr_zero(differing) / 8);
    common += sizeof(uint64_t);
  } while (common < limit);
  return limit;
}

// Negative, zero or positive as `a` sorts before, with or after `b`, given their CommonPrefix.
inline int CompareAfter(size_t common, PaddedView a, PaddedView b) {
  const auto byte_or_end = [common](PaddedView bytes) {
    return common == bytes.size() ? -1 : int{static_cast<uint8_t>(bytes.data()[common])};
  };
  return byte_or_end(a) - byte_or_end(b);
}

inline int Compare(PaddedView a, PaddedView b) { return CompareAfter(CommonPrefix(a, b), a, b); }

inline bool Equal(PaddedView a, PaddedView b) {
  return a.size() == b.size() && CommonPrefix(a, b) == a.size();
}

}  // namespace hbulk
