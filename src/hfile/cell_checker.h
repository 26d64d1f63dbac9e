#pragma once

#include <optional>

#include "base/buffer.h"
#include "hfile/bloom_reader.h"
#include "hfile/cell_decoder.h"
#include "hfile/cell_stats.h"
#include "hfile/reader.h"

namespace hbulk::hfile {

// The part of Check() that looks at cells: their order, and all that the file says about them.
class CellChecker {
 public:
  explicit CellChecker(const Reader& reader);

  // Takes each data block in turn, with its key in the index.
  Status Add(const Block& block, const CellKey& index_key);
  Status Finish() const;

 private:
  Status CheckIndexKey(const CellKey& index_key, const CellKey& first) const;
  Status CheckCell(const Cell& cell, bool new_row);
  Status CheckBlooms(const Cell& cell, bool new_row);
  Status CheckFileInfo() const;

  const Reader& reader_;
  const Source& source_;
  CellDecoder decoder_;
  std::optional<BloomReader> bloom_;
  std::optional<BloomReader> delete_bloom_;

  uint64_t offset_ = 0;
  CellStats stats_;
  CellKey last_key_;  // Views the batch, and between batches `last_key_bytes_`.
  Buffer last_key_bytes_;
  Buffer row_index_;
};

}  // namespace hbulk::hfile
