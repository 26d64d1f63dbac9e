// A stream is a series of instructions. Most copy earlier output, and then up to three literal
// bytes.
//
//   first byte  then     size     distance
//   LLLDDD..    u8 H     1 + L    1 + D + 8H
//   001LLLLL    u16 D    2 + L    1 + D
//   0001HLLL    u16 D    2 + L    16384 + D + 16384H; just 16384 ends the stream
//   0000DD..    u8 H     2        1 + D + 4H, after one to three literals
//   0000DD..    u8 H     3        2049 + D + 4H, after more
//   0000LLLL             3 + L    none: only literals, where none came just before
//
// The count of literals is in the lowest two bits of the u16, which is little-endian, or else of
// the first byte. An L of zero stands for its largest value, plus 255 for each zero byte that
// follows, plus the byte after those. A stream may open with a byte of 17 + a count of literals.
#include "hfile/lzo.h"

#include <bit>
#include <cstdint>
#include <cstring>

#include "base/byte_reader.h"

namespace hbulk::hfile {
namespace {

constexpr size_t kEndDistance = 16384;

// The methods that write return false if they would leave the output.
struct Decoder {
  ByteReader in;
  std::span<char> out;
  size_t filled = 0;

  size_t Byte() { return in.Big<uint8_t>(); }

  size_t Length(size_t code, size_t mask) {
    if ((code & mask) != 0) return code & mask;
    for (size_t length = mask;; length += 255) {
      if (const size_t byte = Byte(); byte != 0 || !in.ok()) return length + byte;
    }
  }

  bool Literals(size_t size) {
    if (size > out.size() - filled) return false;
    filled += in.Bytes(size).copy(out.data() + filled, size);
    return in.ok();
  }

  bool Repeat(size_t size, size_t distance) {
    if (size > out.size() - filled || distance > filled) return false;
    char* const to = out.data() + filled;
    const char* const from = to - distance;
    if (size <= distance) {
      std::memcpy(to, from, size);
    } else {
      for (size_t i = 0; i < size; ++i) to[i] = from[i];
    }
    filled += size;
    return true;
  }

  bool Run() {
    size_t literals = 0;
    if (!in.rest().empty() && static_cast<uint8_t>(in.rest().front()) > 17) literals = Byte() - 17;
    while (Literals(literals)) {
      const size_t code = Byte();
      if (code < 16 && literals == 0) {
        literals = 3 + Length(code, 15);
        continue;
      }
      size_t size = 0;
      size_t distance = 0;
      size_t trailer = code;
      if (code >= 64) {
        size = 1 + (code >> 5);
        distance = 1 + (code >> 2 & 7) + 8 * Byte();
      } else if (code < 16) {
        size = literals < 4 ? 2 : 3;
        distance = (literals < 4 ? 1 : 2049) + (code >> 2) + 4 * Byte();
      } else {
        size = 2 + Length(code, code >= 32 ? 31 : 7);
        trailer = std::byteswap(in.Big<uint16_t>());
        distance = (trailer >> 2) + (code >= 32 ? 1 : kEndDistance << (code >> 3 & 1));
        if (code < 32 && distance == kEndDistance) return in.ok() && in.rest().empty();
      }
      if (!Repeat(size, distance)) return false;
      literals = trailer & 3;
    }
    return false;
  }
};

}  // namespace

std::optional<size_t> DecompressLzo(std::string_view stream, std::span<char> out) {
  Decoder decoder{ByteReader(stream), out};
  return decoder.Run() ? std::optional(decoder.filled) : std::nullopt;
}

}  // namespace hbulk::hfile
