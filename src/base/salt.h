#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>

namespace hbulk {

inline constexpr size_t kMaxSaltBuckets = 256;

// Phoenix's first byte for a row whose key goes on with `bytes`. `buckets` is from 1 to 256.
inline uint8_t SaltByte(std::string_view bytes, size_t buckets) {
  uint32_t hash = 1;
  for (const char byte : bytes) hash = 31 * hash + static_cast<int8_t>(byte);
  return static_cast<uint8_t>(std::abs(static_cast<int32_t>(hash) % static_cast<int32_t>(buckets)));
}

}  // namespace hbulk
