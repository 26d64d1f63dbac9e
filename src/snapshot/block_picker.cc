#include "snapshot/block_picker.h"

#include <algorithm>
#include <utility>

namespace hbulk::snapshot {

BlockPicker::BlockPicker(const OpenFile& file, std::span<const RowRange> ranges)
    : reader_(file.reader),
      half_(file.half),
      ranges_(Overlapping(ranges, file.Rows())),
      index_(reader_) {}

Status BlockPicker::Look() {
  const std::optional<CellKey> next = index_.next_key();
  rows_.start = index_.key().row;
  rows_.stop = next ? next->row : reader_.last_key().row;
  // Unless the next key is the very start of its row, this block may hold some of that row.
  if (!next || *next > CellKey{.row = next->row}) rows_.stop += '\0';

  const hfile::BlockHandle previous = std::exchange(block_, index_.block());
  if (rows_.stop <= rows_.start || block_.size == 0 || block_.offset < previous.end()) {
    return reader_.source().Corrupt(block_.offset, "the index has this block out of order");
  }
  if (next && next->row > reader_.last_key().row) {
    return reader_.source().Corrupt(block_.end(), "the index goes on past {}",
                                    hfile::info::kLastKey);
  }
  return {};
}

Result<bool> BlockPicker::Next() {
  if (started_) {
    if (!index_.next_key()) return false;
    TRY(index_.Next());
    TRY(Look());
  }
  for (;;) {
    while (!ranges_.empty() && ranges_.front().EndsBy(rows_.start)) ranges_ = ranges_.subspan(1);
    if (ranges_.empty() || half_.EndsBy(rows_.start)) return false;
    const std::string& wanted = std::max(ranges_.front().start, half_.start);
    if (started_ && !rows_.EndsBy(wanted)) return true;
    started_ = true;
    TRY(index_.Seek({.row = wanted}));
    TRY(Look());
  }
}

}  // namespace hbulk::snapshot
