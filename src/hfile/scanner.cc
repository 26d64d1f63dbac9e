#include "hfile/scanner.h"

#include <algorithm>

namespace hbulk::hfile {
namespace {

size_t CountRowsBefore(std::span<const Cell> cells, std::string_view row) {
  const auto before = [row](const Cell& cell) { return cell.row < row; };
  return std::ranges::partition_point(cells, before) - cells.begin();
}

}  // namespace

Scanner::Scanner(const Reader& reader, size_t max_read_size)
    : reader_(reader),
      data_input_(reader.source(), std::min(reader.source().good_read_size, max_read_size)),
      index_(reader) {
  Rewind();
}

void Scanner::Rewind() {
  const Trailer& trailer = reader_.trailer();
  finished_ = reader_.cells() == 0;
  next_offset_ = finished_ ? 0 : trailer.first_data_block_offset();
  last_offset_ = trailer.last_data_block_offset();
  data_input_.set_horizon(trailer.root_index_offset());
  decoder_.Stop();
  cells_ = 0;
  at_last_key_ = false;
}

Status Scanner::Seek(std::string_view start, std::string_view stop) {
  Rewind();
  start_ = start;
  stop_ = stop;
  if (finished_) return {};
  if (start > reader_.last_key().row ||
      (!stop.empty() && stop <= std::max(start, reader_.first_key().row))) {
    finished_ = true;
    return {};
  }
  if (stop > reader_.last_key().row) stop_.clear();
  if (start <= reader_.first_key().row) start_.clear();

  if (start_.empty() && stop_.empty()) return {};
  TRY(index_.Seek({.row = start}));
  next_offset_ = index_.block().offset;
  if (!stop_.empty()) {
    TRY(index_.Seek({.row = stop}));
    const BlockHandle last = index_.block();
    last_offset_ = last.offset;
    data_input_.set_horizon(std::min(last.end(), reader_.trailer().root_index_offset()));
  }
  return {};
}

Status Scanner::CheckEnd() const {
  if (!stop_.empty()) return {};
  if (start_.empty()) TRY(reader_.CheckCellCount(cells_));
  if (!at_last_key_) {
    return reader_.source().Corrupt(block_offset_, "the last data block does not end with {}, {}",
                                    info::kLastKey, reader_.last_key().ToString());
  }
  return {};
}

Result<bool> Scanner::NextBlock() {
  while (next_offset_ <= last_offset_) {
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
  while (!finished_) {
    if (decoder_.done() && !TRY(NextBlock())) break;
    std::span<const Cell> cells = decoder_.Next();
    if (cells.empty()) return reader_.BadCells(block_offset_);
    cells_ += cells.size();
    if (block_offset_ == last_offset_) {
      at_last_key_ = CellKey::Of(cells.back()) == reader_.last_key();
    }

    if (cells.front().row < start_) cells = cells.subspan(CountRowsBefore(cells, start_));
    if (!stop_.empty() && !cells.empty() && cells.back().row >= stop_) {
      cells = cells.first(CountRowsBefore(cells, stop_));
      finished_ = true;
    }
    if (!cells.empty()) return cells;
  }
  finished_ = true;
  return {};
}

}  // namespace hbulk::hfile
