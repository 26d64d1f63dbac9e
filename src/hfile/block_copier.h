#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/row_cells.h"
#include "hfile/block_encoder.h"
#include "hfile/block_part.h"

namespace hbulk::hfile {

// Feeds a BlockEncoder with cells that were read from HFiles. Where all cells of a block come
// through, and it suits the layout, the block's stored bytes are reused: encoding and compressing
// are most of the cost of a copy. Not thread-safe.
class BlockCopier {
 public:
  // Both must outlive this object.
  BlockCopier(const Layout& layout, BlockEncoder& encoder) : layout_(layout), encoder_(encoder) {}

  // `part` is what the reader last decoded. `cells` may be that, or anything else.
  Status Add(std::span<const Cell> cells, const BlockPart& part);

  // Encodes the cells held back for a block that did not come through. Call it after the last.
  Status Flush();

 private:
  bool Suits(const BlockPart& part) const;
  void Begin(const BlockPart& part);
  void Note(std::span<const Cell> cells);
  Status End(const Cell& last);
  Status Encode(std::span<const Cell> cells);

  const Layout& layout_;
  BlockEncoder& encoder_;
  RowCells rows_;
  size_t misfits_ = 0;  // Blocks in a row whose size was not the layout's.

  // The block that is coming through, if any.
  std::optional<BlockBatch::Block> block_;
  const Reader* file_ = nullptr;
  uint64_t offset_ = 0;
  Buffer stored_;
  std::vector<BloomHash> bloom_hashes_;
  Buffer bloom_key_;
  Buffer last_bloom_key_;
};

}  // namespace hbulk::hfile
