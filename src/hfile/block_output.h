#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "fs/file_system.h"
#include "hfile/block.h"
#include "hfile/block_encoder.h"
#include "hfile/compressor.h"

namespace hbulk::hfile {

// Gives blocks their place in a file, and writes them in few, large pieces.
class BlockOutput {
 public:
  BlockOutput(std::unique_ptr<WritableFile> file, const Layout& layout);

  // Seals a data block where it lies, to be the file's next. It must stay there until Flush().
  Result<BlockHandle> AddData(char* bytes, const BlockBatch::Block& block);

  // Compresses and copies any other block.
  Result<BlockHandle> Add(BlockType type, std::string_view raw);

  Status Flush();
  Status Close(std::string_view trailer);

  uint64_t size() const { return size_; }
  uint64_t raw_size() const { return raw_size_; }

 private:
  BlockHandle Seal(char* block, BlockType type, size_t payload_size, size_t raw_size);

  std::unique_ptr<WritableFile> file_;
  std::unique_ptr<Compressor> compressor_;
  BlockType data_type_;
  std::array<int64_t, kBlockTypeCount> previous_offsets_;
  uint64_t size_ = 0;
  uint64_t raw_size_ = 0;

  // Not yet written, in this order.
  Buffer pending_copies_;
  std::string_view pending_data_;
};

}  // namespace hbulk::hfile
