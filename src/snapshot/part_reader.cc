#include "snapshot/part_reader.h"

#include <algorithm>
#include <utility>

#include "base/escape.h"
#include "snapshot/open_file.h"

namespace hbulk::snapshot {
namespace {

// Reading across a gap beats a new request if the gap is below this share of a good read.
constexpr size_t kGapsPerRead = 32;

}  // namespace

void PartReader::Start(const FilePart& part, std::span<const RowRange> ranges,
                       std::string_view family, ReadingRoom& room) {
  const hfile::Source& source = part.file->reader.source();
  part_ = &part;
  ranges_ = Overlapping(ranges, part.rows);
  family_.Assign(family);
  room_ = &room;
  taken_ = part.memory;
  input_.Reset(source, std::min(room.max_read_size, source.good_read_size));
  blocks_ = part.blocks;
  stretch_end_ = 0;
  decoder_.Stop();
  batch_ = {};
  last_key_.Clear();
  run_ = {.family = part.file->family};
}

Status PartReader::MakeRoomFor(hfile::BlockHandle block) {
  const PaddedView bytes = TRY(input_.Bytes(block.offset, block.size));
  const Result<hfile::BlockHeader> header = hfile::BlockHeader::Parse(bytes);
  if (!header || header->size != block.size) return {};  // Reading it will name the damage.
  const uint64_t need = part_->file->BlockMemory(block.size, header->raw_size);
  if (need <= taken_) return {};
  room_->taken += need - std::exchange(taken_, need);
  if (room_->taken <= room_->memory || !header->Verify(bytes)) return {};
  return NeedsMoreMemory("this block, with those of other files,", room_->taken, room_->memory)
      .At("{}: at byte {}", part_->file->reader.source().url, block.offset);
}

Status PartReader::StartBlock() {
  const hfile::Reader& reader = part_->file->reader;
  const hfile::BlockHandle handle = blocks_.front();
  if (handle.offset >= stretch_end_) {
    const size_t max_gap = reader.source().good_read_size / kGapsPerRead;
    stretch_end_ = handle.offset;
    for (const hfile::BlockHandle& block : blocks_) {
      if (block.offset - stretch_end_ > max_gap) break;
      stretch_end_ = block.end();
    }
    input_.set_horizon(std::min(stretch_end_, reader.source().size));
  }
  blocks_ = blocks_.subspan(1);
  block_offset_ = handle.offset;
  TRY(MakeRoomFor(handle));
  const hfile::BlockType type = hfile::DataBlockType(reader.cell_format().encoding);
  block_ = TRY(input_.Read(handle, type));
  run_.origin = {.file = &reader, .block = &block_};
  return reader.StartDecoding(block_, decoder_);
}

Failure PartReader::OutOfOrder(const CellKey& before, const Cell& cell) const {
  return part_->file->reader.source().Corrupt(
      block_offset_, "cells are out of order: {} follows {}", Excerpt(CellKey::Of(cell).ToString()),
      Excerpt(before.ToString()));
}

Status PartReader::CheckEdges(const Cell& first, const Cell& last) {
  const std::optional<CellKey> before = CellKey::Parse(last_key_.view());
  if (before && *before > CellKey::Of(first)) return OutOfOrder(*before, first);
  last_key_.Clear();
  CellKey::Of(last).AppendTo(last_key_);

  // Slices were cut by the index, so a row that it misplaces could fall between two. Only the first
  // and last blocks are read for a neighbour too.
  const bool first_block = blocks_.size() + 1 == part_->blocks.size();
  const bool early = first.row < (first_block ? part_->indexed_rows : part_->inner_rows).start;
  if (early || (blocks_.empty() ? part_->indexed_rows : part_->inner_rows).EndsBy(last.row)) {
    return part_->file->reader.source().Corrupt(
        block_offset_, "the row {} is out of order, or not where the index puts it",
        Quoted(early ? first.row : last.row));
  }
  return {};
}

Status PartReader::Examine(std::span<Cell> cells) {
  size_t unusual = 0;
  hfile::TimeRange times{INT64_MAX, INT64_MIN};
  const char* checked_family = nullptr;
  const Cell* before = nullptr;
  for (Cell& cell : cells) {
    unusual |= cell.tags.size() | size_t{cell.type != CellType::kPut};
    times = {std::min(times.min, cell.timestamp), std::max(times.max, cell.timestamp)};
    if (std::exchange(checked_family, cell.family.data()) != cell.family.data() &&
        !Equal(cell.family, family_.view())) {
      return part_->file->reader.source().Corrupt(
          block_offset_, "a cell of the family {} is stored under the family {}",
          Quoted(cell.family), Quoted(family_.view()));
    }
    if (before != nullptr) {
      int order = before->row.data() == cell.row.data() ? 0 : Compare(before->row, cell.row);
      if (order == 0) {
        cell.row = {before->row.data(), cell.row.size()};
        order = Compare(before->qualifier, cell.qualifier);
      }
      if (order >= 0) {
        unusual = 1;
        if (order > 0 ||
            std::pair(before->timestamp, before->type) < std::pair(cell.timestamp, cell.type)) {
          return OutOfOrder(CellKey::Of(*before), cell);
        }
      }
    }
    before = &cell;
  }
  run_.plain = unusual == 0;
  run_.times = times;
  return CheckEdges(cells.front(), cells.back());
}

Status PartReader::Decode() {
  if (decoder_.done()) TRY(StartBlock());
  batch_ = decoder_.Next();
  if (batch_.empty()) return part_->file->reader.BadCells(block_offset_);
  run_.origin.cells_before += std::exchange(run_.origin.cells, batch_).size();
  run_.origin.is_last = decoder_.done();
  if (const std::optional<uint64_t> id = part_->file->sequence_id) {
    for (Cell& cell : batch_) cell.sequence_id = *id;
  }
  return Examine(batch_);
}

std::span<Cell> PartReader::TakeBefore(std::string_view row) {
  const auto before = [row](const Cell& cell) { return cell.row < row; };
  const std::span<Cell> taken(batch_.begin(), std::ranges::partition_point(batch_, before));
  batch_ = batch_.subspan(taken.size());
  return taken;
}

Status PartReader::Next() {
  const RowRange& rows = part_->rows;
  for (run_.cells = {}; run_.cells.empty() && !ranges_.empty();) {
    if (batch_.empty()) {
      if (decoder_.done() && blocks_.empty()) break;
      TRY(Decode());
    }
    const RowRange& range = ranges_.front();
    const std::string& start = std::max(range.start, rows.start);
    const std::string& stop =
        range.stop.empty() || rows.EndsBy(range.stop) ? rows.stop : range.stop;
    if (batch_.front().row < start) TakeBefore(start);
    if (batch_.empty() || stop.empty() || batch_.back().row < stop) {
      run_.cells = std::exchange(batch_, {});
    } else {
      run_.cells = TakeBefore(stop);
      ranges_ = ranges_.subspan(1);
    }
  }
  return {};
}

}  // namespace hbulk::snapshot
