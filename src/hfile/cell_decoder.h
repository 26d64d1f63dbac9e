#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/cell.h"
#include "base/table.h"
#include "hfile/tag_dictionary.h"

namespace hbulk::hfile {

// How a file stores its cells.
struct CellFormat {
  BlockEncoding encoding = BlockEncoding::kNone;
  bool tags = false;
  bool compressed_tags = false;
  bool sequence_ids = false;
};

// Turns a data block into cells, a few at a time: they stay in the cache, and a small block of
// long, shared keys cannot take much memory. Trusts nothing in the block. Not thread-safe.
class CellDecoder {
 public:
  explicit CellDecoder(const CellFormat& format = {});

  // The most that a decoder allocates for a block of that size.
  static size_t Footprint(const CellFormat& format, size_t block_size);

  // For the blocks started from now on.
  void set_format(const CellFormat& format) { format_ = format; }

  // `raw` must last as long as its cells. False if it is not a block of this format.
  bool Start(PaddedView raw);
  void Stop() { rest_ = {}; }
  bool done() const { return rest_.empty(); }

  // At least one cell, the caller's to change until the next call; none if the block is damaged.
  // Needs !done().
  std::span<Cell> Next();

  // For ROW_INDEX_V1: u32 rows | u32 offset of each, as stored.
  std::string_view row_index() const { return row_index_; }

 private:
  template <BlockEncoding Encoding, bool Suffix>
  std::span<Cell> Decode();

  CellFormat format_;
  std::string_view rest_;
  std::string_view row_index_;
  std::vector<Cell> cells_;

  // What the delta encodings carry from cell to cell.
  Cell last_;
  bool first_ = true;
  size_t block_size_ = 0;
  Buffer arena_;  // Keys and tags that are not whole in the block.
  Buffer last_arena_;
  TagDictionary dictionary_;
};

}  // namespace hbulk::hfile
