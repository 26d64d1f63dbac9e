// A block is its raw size as a varint, and then elements, each opened by a tag byte:
//
//   LLLLLL00  L + 1 literal bytes; if L is 60 to 63, the real L is in the next 1 to 4 bytes
//   DDDLLL01  a copy of L + 4 bytes, from 256 * D + the next byte back
//   LLLLLL10  a copy of L + 1 bytes, from as far back as the next 2 bytes say, little-endian
//   LLLLLL11  the same with 4 bytes
//
// Blocks of cells are a jumble of tiny literals and copies, so the loop treats both alike, with no
// branch on which it has. That, and inlining, make it over twice as fast as conda's libsnappy.
#include "hfile/snappy.h"

#include <array>
#include <cstdint>
#include <cstring>

#include "base/byte_reader.h"

namespace hbulk::hfile {
namespace {

// An element up to this size takes one move of this size.
constexpr size_t kShort = 32;
constexpr size_t kLongLiteral = 60;

struct Tag {
  uint32_t distance_mask;  // For the four bytes after the tag.
  uint16_t distance;       // To add to those. A literal has a harmless one.
  uint8_t size;
  uint8_t advance;  // To the next tag.
};

constexpr auto kTags = [] {
  std::array<Tag, 256> tags{};
  for (unsigned tag = 0; tag < tags.size(); ++tag) {
    const auto size = static_cast<uint8_t>(tag / 4 + 1);
    const Tag kinds[] = {
        {0, size, size, static_cast<uint8_t>(size + 1)},
        {0xFF, static_cast<uint16_t>(tag >> 5 << 8), static_cast<uint8_t>((tag >> 2 & 7) + 4), 2},
        {0xFFFF, 0, size, 3},
        {0xFFFFFFFF, 0, size, 5}};
    tags[tag] = kinds[tag % 4];
  }
  return tags;
}();

// GCC makes a call of a memmove this long.
void MoveShort(char* to, const char* from) {
  char bytes[kShort];
  std::memcpy(bytes, from, kShort);
  std::memcpy(to, bytes, kShort);
}

}  // namespace

std::optional<size_t> DecompressSnappy(PaddedView block, std::span<char> room) {
  ByteReader header(block);
  const size_t raw_size = header.Varint();
  if (!header.ok() || raw_size > room.size()) return std::nullopt;
  const char* in = header.rest().data();
  char* const start = room.data();
  size_t filled = 0;

  // An element may overrun either buffer into its padding, which ends the loop.
  static_assert(kPadding >= kTags.back().size);
  while (in < block.end() && filled < raw_size) {
    const size_t byte = static_cast<uint8_t>(*in);
    const Tag& tag = kTags[byte];
    const size_t kind = byte % 4;
    const size_t after = LoadLittle<uint32_t>(in + 1);
    const size_t distance = (after & tag.distance_mask) + tag.distance;
    size_t size = tag.size;
    char* const out = start + filled;

    if (size <= kShort && size <= distance && distance <= filled && kind != 3) [[likely]] {
      // Masks, because compilers turn a choice into a branch here.
      const uintptr_t literal = -uintptr_t{kind == 0};
      const uintptr_t from = (reinterpret_cast<uintptr_t>(in + 1) & literal) |
                             (reinterpret_cast<uintptr_t>(out - distance) & ~literal);
      MoveShort(out, reinterpret_cast<const char*>(from));  // NOLINT(performance-no-int-to-ptr)
      // Not `tag.advance`: each tag waits for this, and arithmetic is quicker than a load.
      in += 1 + kind + ((byte / 4 + 1) & literal);
    } else if (kind == 0) {
      const size_t extra = size > kLongLiteral ? size - kLongLiteral : 0;
      if (extra > 0) size = 1 + (after & ~(UINT64_MAX << 8 * extra));
      in += 1 + extra;
      if (in > block.end() || size > static_cast<size_t>(block.end() - in) ||
          size > raw_size - filled) {
        return std::nullopt;
      }
      std::memcpy(out, in, size);
      in += size;
    } else {
      if (distance == 0 || distance > filled) return std::nullopt;
      if (size <= distance) {
        std::memcpy(out, out - distance, size);
      } else {
        for (size_t i = 0; i < size; ++i) out[i] = (out - distance)[i];
      }
      in += tag.advance;
    }
    filled += size;
  }
  return in == block.end() && filled == raw_size ? std::optional(filled) : std::nullopt;
}

}  // namespace hbulk::hfile
