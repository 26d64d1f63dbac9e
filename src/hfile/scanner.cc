#include "hfile/scanner.h"

#include <algorithm>

namespace hbulk::hfile {
Scanner::Scanner(const Reader& reader, size_t max_read_size)
    : reader_(reader),
      data_input_(reader.source(), std::min(reader.source().good_read_size, max_read_size)),
      next_offset_(reader.cells() == 0 ? 0 : reader.trailer().first_data_block_offset()),
      finished_(reader.cells() == 0) {
  data_input_.set_horizon(reader.trailer().root_index_offset());
}

Status Scanner::CheckEnd() const {
  TRY(reader_.CheckCellCount(cells_));
  if (!at_last_key_) {
    return reader_.source().Corrupt(block_offset_, "the last data block does not end with {}, {}",
                                    info::kLastKey, reader_.last_key().ToString());
  }
  return {};
}

Result<bool> Scanner::NextBlock() {
  while (next_offset_ <= reader_.trailer().last_data_block_offset()) {
    const Block block = TRY(data_input_.Read(next_offset_));
    next_offset_ = block.handle.end();
    if (!IsData(block.header.type)) continue;
    block_offset_ = block.handle.offset;
    TRY(reader_.StartDecoding(block, decoder_));
    return true;
  }
  TRY(CheckEnd());
  return false;
}

Result<std::span<const Cell>> Scanner::Next() {
  finished_ = finished_ || (decoder_.done() && !TRY(NextBlock()));
  if (finished_) return {};
  const std::span<const Cell> cells = decoder_.Next();
  if (cells.empty()) return reader_.BadCells(block_offset_);
  cells_ += cells.size();
  if (block_offset_ == reader_.trailer().last_data_block_offset()) {
    at_last_key_ = CellKey::Of(cells.back()) == reader_.last_key();
  }
  return cells;
}

}  // namespace hbulk::hfile
