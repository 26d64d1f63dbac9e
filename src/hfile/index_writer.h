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
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "hfile/block_output.h"
#include "hfile/hfile.pb.h"

namespace hbulk::hfile {

// The entries of one index block.
class IndexEntries {
 public:
  void Add(std::string_view key, BlockHandle block);
  void AppendAsRoot(Buffer& out) const;
  void AppendAsNonRoot(Buffer& out) const;

  // Whether it is time to start another block.
  bool full() const;

  struct Entry {
    std::string key;
    BlockHandle block;
  };
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
  size_t bytes_ = 0;
};

class IndexWriter {
 public:
  // Adds a data block. Writes a leaf when one is full.
  Status Add(std::string_view key, BlockHandle block, BlockOutput& output);

  // Writes the rest of the tree, the root last, and describes it in `trailer`.
  Status Finish(BlockOutput& output, Trailer& trailer);

 private:
  // Writes and empties `entries`, and adds the block to `parent`.
  Status WriteNode(BlockType type, IndexEntries& entries, IndexEntries& parent,
                   BlockOutput& output);
  Status WriteLeaf(BlockOutput& output);
  void AppendMiddle(Buffer& out) const;

  IndexEntries leaf_;
  IndexEntries leaves_;
  std::vector<uint64_t> blocks_before_leaf_ = {0};
  uint64_t raw_size_ = 0;
};

}  // namespace hbulk::hfile
