// The block index is a tree. Each entry holds a key that sorts after all cells of the blocks
// before it, and not after the first cell of its own.
//
//   root                entries: u64 offset | u32 size | Hadoop vint key size | key
//   leaf, intermediate  u32 count | u32 offset of each entry, and of their end |
//                       entries: u64 offset | u32 size | key
//
// A root above leaves ends by locating the middle data block's entry, where HBase splits a
// region: u64 leaf offset | u32 leaf size | u32 position in the leaf.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/byte_reader.h"
#include "hfile/block.h"

namespace hbulk::hfile {

inline constexpr size_t kIndexBlockSize = 128 * kKiB;  // HBase's default.

// The entries of one index block.
class IndexEntries {
 public:
  // Leaves `in` after the entries, and not ok() if it holds fewer than `count`.
  static IndexEntries ParseRoot(ByteReader& in, uint32_t count);
  static std::optional<IndexEntries> ParseNonRoot(std::string_view raw);

  void Add(std::string_view key, BlockHandle block);
  void AppendAsRoot(Buffer& out) const;
  void AppendAsNonRoot(Buffer& out) const;

  // About how much memory the entries take.
  size_t Footprint() const { return bytes_ + entries_.capacity() * sizeof(Entry); }

  // Whether it is time to start another block.
  bool full() const;

  // Whether CellKey::Parse accepts every key.
  bool HasCellKeys() const;

  struct Entry {
    std::string key;
    BlockHandle block;
  };
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  size_t bytes_ = 0;
};

struct MiddleEntry {
  BlockHandle leaf;
  uint32_t position = 0;

  static MiddleEntry Parse(ByteReader& in);
  void AppendTo(Buffer& out) const;
  bool operator==(const MiddleEntry&) const = default;
};

}  // namespace hbulk::hfile
