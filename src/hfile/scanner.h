#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/cell.h"
#include "hfile/block_input.h"
#include "hfile/cell_decoder.h"
#include "hfile/index_cursor.h"
#include "hfile/reader.h"

namespace hbulk::hfile {

// Reads a file's cells as they are stored, delete markers included. Not thread-safe, but any
// number may share one Reader, which must outlive them and stay where it is.
class Scanner {
 public:
  // Starts at the first cell. Reads at most `max_read_size` at a time, unless a block is larger.
  explicit Scanner(const Reader& reader, size_t max_read_size = SIZE_MAX);

  // Starts over, on the rows from `start` to just before `stop`. An empty bound is no bound.
  // Only the blocks that can hold such rows will be read.
  Status Seek(std::string_view start, std::string_view stop = {});

  // The next few cells, valid until the next call; none at the end. A file that holds other cells
  // than its tail promises ends in kCorrupt.
  Result<std::span<const Cell>> Next();

  // How far into the file the cells so far reach.
  uint64_t offset() const { return next_offset_; }

 private:
  void Rewind();

  // False at the end of the range.
  Result<bool> NextBlock();
  Status CheckEnd() const;

  const Reader& reader_;
  BlockInput data_input_;
  IndexCursor index_;
  CellDecoder decoder_;

  std::string start_;
  std::string stop_;
  uint64_t block_offset_ = 0;
  uint64_t next_offset_ = 0;
  uint64_t last_offset_ = 0;  // Of the range's last block.
  bool finished_ = false;
  uint64_t cells_ = 0;
  bool at_last_key_ = false;
};

}  // namespace hbulk::hfile
