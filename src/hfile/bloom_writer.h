// A bloom filter is a series of chunks among the data blocks, each a bare bit array for one range
// of keys, and a block that describes them:
//
//   u32 version | u64 bytes | u32 probes a key | u32 hash type | u64 keys | u64 capacity |
//   u32 chunks | Hadoop vint size and name of the comparator (ROWCOL only) | root index of chunks
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hfile/block_output.h"
#include "hfile/bloom.h"
#include "hfile/index_entries.h"

namespace hbulk::hfile {

class BloomWriter {
 public:
  // Adds one data block's keys, the lowest of which is `first_key`. Chunks end only between
  // blocks, so no other key is needed to index them.
  Status Add(std::string_view first_key, std::span<const BloomHash> hashes, BlockOutput& output);

  Status WriteChunk(BlockOutput& output);

  // Needs every chunk to be written.
  Status WriteMeta(BloomType type, BlockOutput& output) const;

 private:
  std::vector<uint8_t> bits_;  // A power of two, so that it can fold.
  std::string first_key_;
  size_t keys_ = 0;

  IndexEntries chunks_;
  uint64_t total_bytes_ = 0;
  uint64_t total_keys_ = 0;
};

}  // namespace hbulk::hfile
