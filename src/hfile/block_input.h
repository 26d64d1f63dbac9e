#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "base/buffer.h"
#include "base/table.h"
#include "fs/file_system.h"
#include "hfile/block.h"
#include "hfile/decompressor.h"

namespace hbulk::hfile {

// The file that blocks come from.
struct Source {
  std::unique_ptr<ReadableFile> file;
  std::string url;
  uint64_t size = 0;
  size_t good_read_size = 0;
  Compression compression = Compression::kNone;  // Known once the trailer is read.
  std::atomic<uint64_t>* meter = nullptr;        // If set, counts the bytes read.

  // "URL: at byte OFFSET: what".
  template <typename... Args>
  Failure Corrupt(uint64_t offset, fmt::format_string<Args...> format, Args&&... args) const {
    return Fail(ErrorCode::kCorrupt, format, std::forward<Args>(args)...)
        .At("{}: at byte {}", url, offset);
  }
};

// A block that passed its checksums.
struct Block {
  BlockHandle handle;
  BlockHeader header;
  PaddedView stored;  // The payload as it is in the file.
  PaddedView raw;     // The payload, decompressed.
};

// Reads blocks through a window on the file. Each result is valid until the next call.
// Not thread-safe.
class BlockInput {
 public:
  // A read takes at least `read_size` bytes, unless that would pass the horizon.
  BlockInput(const Source& source, size_t read_size) { Reset(source, read_size); }

  // To use the same buffers for one file after another.
  BlockInput() = default;
  void Reset(const Source& source, size_t read_size);

  void set_horizon(uint64_t offset) { horizon_ = offset; }
  uint64_t bytes_read() const { return bytes_read_; }

  Result<PaddedView> Bytes(uint64_t offset, size_t size);
  Result<Block> Read(uint64_t offset);

  // For a block that an index points to. Takes one read.
  Result<Block> Read(BlockHandle handle, BlockType type);

 private:
  const Source* source_ = nullptr;
  size_t read_size_ = 0;
  uint64_t horizon_ = 0;
  uint64_t bytes_read_ = 0;
  Buffer window_;
  uint64_t window_offset_ = 0;
  Decompressor decompressor_;
};

}  // namespace hbulk::hfile
