#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/cell.h"
#include "base/status.h"
#include "hfile/bloom.h"
#include "hfile/cell_stats.h"
#include "hfile/compressor.h"
#include "hfile/layout.h"

namespace hbulk::hfile {

inline constexpr size_t kPlainSizes = 2 * sizeof(uint32_t);  // Of key and value, if unencoded.

// Data blocks, encoded and compressed, that do not yet know their place in a file.
struct BlockBatch {
  struct Block {
    size_t payload_size = 0;
    size_t raw_size = 0;
    size_t bloom_hashes = 0;
    std::string first_key;
    std::string last_key;
    CellStats stats;
  };

  std::vector<Block> blocks;
  Buffer bytes;                         // The blocks, back to back, awaiting SealBlock().
  std::vector<BloomHash> bloom_hashes;  // Those of each block, its first cell's included.
  size_t key_bytes = 0;

  size_t Footprint() const;
  void Clear();
};

// Turns one family's cells into data blocks: all the costly part of writing an HFile, so that
// several threads can feed one Writer. Not thread-safe.
class BlockEncoder {
 public:
  explicit BlockEncoder(const Layout& layout);

  // Copies cells of one row; a row may take several calls. Fails if a cell sorts before the
  // previous one.
  Status Add(PaddedView row, std::span<const RowCell> cells);

  // Ends the open block, and adds one that is encoded and compressed already.
  void AddFinished(BlockBatch::Block block, std::string_view payload,
                   std::span<const BloomHash> bloom_hashes);

  // Ends the open block, if any. The next cell may then sort anywhere.
  void Flush();

  // The finished blocks. The caller may take or clear them at any time.
  BlockBatch& batch() { return batch_; }

 private:
  template <BlockEncoding Encoding>
  Status AddEncoded(PaddedView row, std::span<const RowCell> cells);

  // Adds cells from `next` on while they are simple to add, and returns the first that is not.
  template <BlockEncoding Encoding>
  const RowCell* AddNextColumns(PaddedView row, const RowCell* next, const RowCell* end);

  void BeginBlock(PaddedView row, const RowCell& cell);
  void EndBlock(PaddedView last_row, const RowCell& last_cell);
  void Enlist(BlockBatch::Block block, std::span<const BloomHash> bloom_hashes);
  CellKey KeyOf(PaddedView row, const RowCell& cell) const;

  Layout layout_;
  Buffer family_;  // With its size byte.
  std::unique_ptr<Compressor> compressor_;
  BlockBatch batch_;

  // The open block.
  BlockBatch::Block block_;
  Buffer raw_;
  Buffer row_offsets_;  // For ROW_INDEX_V1.
  std::vector<BloomHash> bloom_hashes_;
  size_t unencoded_size_ = 0;

  // Its last cell, whose value is at `last_value_offset_` in `raw_`.
  Buffer last_row_;
  Buffer last_qualifier_;
  RowCell last_cell_;
  size_t last_value_offset_ = 0;

  Buffer bloom_key_;
};

}  // namespace hbulk::hfile
