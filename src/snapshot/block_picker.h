#pragma once

#include <span>

#include "hfile/index_cursor.h"
#include "snapshot/open_file.h"

namespace hbulk::snapshot {

// Lists the data blocks of a file that can hold rows of the given ranges: in order, each once,
// and reading only the index nodes that lead to them.
class BlockPicker {
 public:
  // Both must outlive this object. The file must have cells.
  BlockPicker(const OpenFile& file, std::span<const RowRange> ranges);

  // Moves to the first block, and then to the next. False at the end.
  Result<bool> Next();

  hfile::BlockHandle block() const { return block_; }

  // What the index says the block holds.
  const RowRange& rows() const { return rows_; }

 private:
  // Takes `block_` and `rows_` from the index.
  Status Look();

  const hfile::Reader& reader_;
  const RowRange& half_;
  std::span<const RowRange> ranges_;  // Those not yet passed.
  hfile::IndexCursor index_;
  bool started_ = false;
  hfile::BlockHandle block_;
  RowRange rows_;
};

}  // namespace hbulk::snapshot
