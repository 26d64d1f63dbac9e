#pragma once

#include <cstdint>
#include <string_view>

#include "base/bytes.h"

namespace hbulk {

// Reads bytes that cannot be trusted. A read past the end yields zero or an empty view and clears
// ok(), so a caller checks once, after a group of reads.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  std::string_view rest() const { return rest_; }

  std::string_view Bytes(size_t size) {
    if (size > rest_.size()) [[unlikely]] {
      ok_ = false;
      rest_.remove_prefix(rest_.size());
      return rest_;
    }
    const std::string_view bytes(rest_.data(), size);
    rest_.remove_prefix(size);
    return bytes;
  }

  template <std::integral T>
  T Big() {
    const std::string_view bytes = Bytes(sizeof(T));
    return bytes.empty() ? T{0} : LoadBig<T>(bytes.data());
  }

  uint64_t Varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = Big<uint8_t>();
      value |= (byte & 0x7F) << shift;
      if (byte < 0x80) return value;
    }
    ok_ = false;
    return 0;
  }

  // Hadoop's vint and vlong; see Buffer::AppendHadoopVarint.
  int64_t HadoopVarint() {
    const auto first = Big<int8_t>();
    if (first >= -112) return first;
    const bool negative = first < -120;
    uint64_t value = 0;
    for (int left = (negative ? -120 : -112) - first; left > 0; --left) {
      value = value << 8 | Big<uint8_t>();
    }
    return static_cast<int64_t>(negative ? ~value : value);
  }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace hbulk
