#include "hfile/cell_checker.h"

#include <algorithm>
#include <utility>

#include "base/byte_reader.h"
#include "base/escape.h"

namespace hbulk::hfile {
namespace {

bool IsStorable(CellType type) {
  return type == CellType::kPut || type == CellType::kDelete || type == CellType::kDeleteColumn ||
         IsFamilyDelete(type);
}

bool AreTags(std::string_view bytes) {
  for (ByteReader in(bytes); !in.rest().empty();) {
    if (in.Bytes(in.Big<uint16_t>()).empty()) return false;
  }
  return true;
}

}  // namespace

CellChecker::CellChecker(const Reader& reader)
    : reader_(reader), source_(reader.source()), decoder_(reader.cell_format()) {
  if (reader.bloom()) bloom_.emplace(source_, *reader.bloom());
  if (reader.delete_bloom()) delete_bloom_.emplace(source_, *reader.delete_bloom());
}

Status CellChecker::CheckIndexKey(const CellKey& index_key, const CellKey& first) const {
  // HBase takes the first index key for the file's first key.
  if (stats_.cells == 0 ? index_key == first : index_key <= first && index_key > last_key_) {
    return {};
  }
  return source_.Corrupt(offset_, "the block's index key is {}, but it starts with {}{}",
                         index_key.ToString(), first.ToString(),
                         stats_.cells == 0 ? "" : " and follows " + last_key_.ToString());
}

Status CellChecker::CheckBlooms(const Cell& cell, bool new_row) {
  const auto lacks = [&](const BloomMeta& meta, std::string_view name) {
    return source_.Corrupt(meta.offset, "the {} lacks {}, so HBase would miss that cell", name,
                           CellKey::Of(cell).ToString());
  };
  if (bloom_ && (new_row || reader_.layout().family.bloom == BloomType::kRowCol) &&
      !TRY(bloom_->MayContain(cell.row, cell.qualifier))) {
    return lacks(*reader_.bloom(), "bloom filter");
  }
  if (delete_bloom_ && IsFamilyDelete(cell.type) && !TRY(delete_bloom_->MayContain(cell.row, ""))) {
    return lacks(*reader_.delete_bloom(), "bloom filter of family deletes");
  }
  return {};
}

Status CellChecker::CheckCell(const Cell& cell, bool new_row) {
  const CellKey key = CellKey::Of(cell);
  const auto fault = [&](std::string_view what) {
    return source_.Corrupt(offset_, "cell {} {}", key.ToString(), what);
  };
  const std::string& family = reader_.layout().family.name;
  if (key.family != family) return fault("is not in the file's family, " + Quoted(family));
  if (key < last_key_) return fault("is out of order: it follows " + last_key_.ToString());
  if (cell.row.empty() || cell.row.size() > kMaxRowSize) return fault("has a row of illegal size");
  if (!IsStorable(cell.type)) return fault("has an illegal type");
  if (!AreTags(cell.tags)) return fault("has damaged tags");
  TRY(CheckBlooms(cell, new_row));

  ++stats_.cells;
  stats_.NoteTimestampAndType(cell);
  stats_.max_tags_size = std::max(stats_.max_tags_size, cell.tags.size());
  last_key_ = key;
  return {};
}

Status CellChecker::Add(const Block& block, const CellKey& index_key) {
  const bool has_row_index = reader_.cell_format().encoding == BlockEncoding::kRowIndexV1;
  offset_ = block.handle.offset;
  row_index_.Clear();
  TRY(reader_.StartDecoding(block, decoder_));
  for (bool first = true; !decoder_.done();) {
    const std::span<const Cell> cells = decoder_.Next();
    if (cells.empty()) return reader_.BadCells(offset_);
    for (const Cell& cell : cells) {
      const bool new_row = first || cell.row != last_key_.row;
      // A block that starts out of order is better reported as that.
      if (std::exchange(first, false) && CellKey::Of(cell) >= last_key_) {
        TRY(CheckIndexKey(index_key, CellKey::Of(cell)));
      }
      TRY(CheckCell(cell, new_row));
      if (has_row_index && new_row) {
        constexpr size_t kBeforeRow = kEncodingIdSize + 2 * sizeof(uint32_t) + sizeof(uint16_t);
        row_index_.AppendBig(
            static_cast<uint32_t>(cell.row.data() - block.raw.data() - kBeforeRow));
      }
    }
    last_key_bytes_.Clear();
    last_key_.AppendTo(last_key_bytes_);
    last_key_ = *CellKey::Parse(last_key_bytes_.view());
  }

  ByteReader stored(decoder_.row_index());
  if (stored.Big<uint32_t>() * sizeof(uint32_t) != row_index_.size() ||
      stored.rest() != row_index_.view()) {
    return source_.Corrupt(offset_, "the block's row index does not match its rows");
  }
  return {};
}

// HBase does without each of these, but believes them if they are there.
Status CellChecker::CheckFileInfo() const {
  const InfoMap& values = reader_.info();
  const auto wrong = [&](std::string_view key, const auto& truth) {
    return source_.Corrupt(reader_.trailer().file_info_offset(), "{} is wrong: the cells have {}",
                           key, truth);
  };
  if (reader_.last_key() != last_key_) return wrong(info::kLastKey, last_key_.ToString());
  if (const std::optional<TimeRange> range = values.time_range();
      values.Find(info::kTimeRange) &&
      (!range || range->min > stats_.min_timestamp || range->max < stats_.max_timestamp)) {
    return wrong(info::kTimeRange,
                 fmt::format("{} to {}", stats_.min_timestamp, stats_.max_timestamp));
  }
  if (values.Find(info::kDeleteFamilyCount) &&
      values.Integer<uint64_t>(info::kDeleteFamilyCount) != stats_.family_deletes) {
    return wrong(info::kDeleteFamilyCount, stats_.family_deletes);
  }
  if (values.Integer<uint32_t>(info::kMaxTagsSize).value_or(0) < stats_.max_tags_size) {
    return wrong(info::kMaxTagsSize, stats_.max_tags_size);
  }
  return {};
}

Status CellChecker::Finish() const {
  TRY(reader_.CheckCellCount(stats_.cells));
  return stats_.cells > 0 ? CheckFileInfo() : Status();
}

}  // namespace hbulk::hfile
