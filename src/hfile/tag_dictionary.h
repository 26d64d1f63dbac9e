// With COMPRESS_TAGS, the delta encodings store each tag as one of:
//
//   0xFF | varint size | bytes   which also enters a dictionary that starts empty in each block
//   u16 index in the dictionary
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/byte_reader.h"

namespace hbulk::hfile {

class TagDictionary {
 public:
  void Clear() { size_ = 0; }

  // Fills `out` with the tags that come next, in their plain form. False if they are damaged.
  // The bytes of `in` must last until Clear().
  bool Expand(ByteReader& in, std::span<char> out);

 private:
  struct Entry {
    std::string_view tag;
    uint64_t last_use = 0;
  };

  // Null if the input names no entry.
  Entry* Next(ByteReader& in);

  std::array<Entry, 127> entries_;
  size_t size_ = 0;
  uint64_t clock_ = 0;
};

}  // namespace hbulk::hfile
