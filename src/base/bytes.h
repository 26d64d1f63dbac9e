// Integers in byte strings. Byte strings are std::string_view, which compares as unsigned.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace hbulk {

static_assert(std::endian::native == std::endian::little);

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;
inline constexpr size_t kGiB = 1024 * kMiB;
inline constexpr size_t kMaxVarintSize = 10;

template <std::integral T>
T LoadLittle(const char* in) {
  T value;
  std::memcpy(&value, in, sizeof(value));
  return value;
}

template <std::integral T>
T LoadBig(const char* in) {
  return std::byteswap(LoadLittle<T>(in));
}

// Each Store function returns the end of what it wrote.
template <std::integral T>
char* StoreLittle(char* out, T value) {
  std::memcpy(out, &value, sizeof(value));
  return out + sizeof(value);
}

template <std::integral T>
char* StoreBig(char* out, T value) {
  return StoreLittle(out, std::byteswap(value));
}

// Seven bits a byte, lowest first, as in protobuf and HBase's block encodings.
inline char* StoreVarint(char* out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
  *out++ = static_cast<char>(value);
  return out;
}

// Reads a varint and moves `in` past it. For bytes that we wrote; ByteReader checks bounds.
inline uint64_t LoadVarint(const char*& in) {
  uint64_t value = static_cast<uint8_t>(*in++);
  if (value < 0x80) [[likely]] {
    return value;
  }
  value &= 0x7F;
  for (int shift = 7;; shift += 7) {
    const uint64_t byte = static_cast<uint8_t>(*in++);
    value |= (byte & 0x7F) << shift;
    if (byte < 0x80) return value;
  }
}

}  // namespace hbulk
