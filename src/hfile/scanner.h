#pragma once

#include <cstdint>
#include <span>

#include "base/cell.h"
#include "hfile/block_input.h"
#include "hfile/cell_decoder.h"
#include "hfile/reader.h"

namespace hbulk::hfile {

// Reads a file's cells as they are stored, delete markers included. Not thread-safe, but any
// number may share one Reader, which must outlive them and stay where it is.
class Scanner {
 public:
  // Starts at the first cell. Reads at most `max_read_size` at a time, unless a block is larger.
  explicit Scanner(const Reader& reader, size_t max_read_size = SIZE_MAX);

  // The next few cells, valid until the next call; none at the end. A file that holds other cells
  // than its tail promises ends in kCorrupt.
  Result<std::span<const Cell>> Next();

  // How far into the file the cells so far reach.
  uint64_t offset() const { return next_offset_; }

 private:
  // False at the end of the file.
  Result<bool> NextBlock();
  Status CheckEnd() const;

  const Reader& reader_;
  BlockInput data_input_;
  CellDecoder decoder_;

  uint64_t block_offset_ = 0;
  uint64_t next_offset_ = 0;
  bool finished_ = false;
  uint64_t cells_ = 0;
  bool at_last_key_ = false;
};

}  // namespace hbulk::hfile
