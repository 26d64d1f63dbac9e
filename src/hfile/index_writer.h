#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "hfile/block_output.h"
#include "hfile/hfile.pb.h"
#include "hfile/index_entries.h"

namespace hbulk::hfile {

// Builds the block index that index_entries.h describes.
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
