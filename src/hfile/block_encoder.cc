// A data block is its cells (see cell_encoding.h), and around them:
//
//   PREFIX, DIFF, FAST_DIFF  u16 encoding | u32 size of the cells unencoded | cells
//   ROW_INDEX_V1             u16 encoding | cells | u32 rows | u32 offset of each | u32 cells' size
#include "hfile/block_encoder.h"

#include <algorithm>
#include <tuple>

#include "hfile/block.h"
#include "hfile/cell_encoding.h"

namespace hbulk::hfile {
namespace {

// Orders two cells of one column.
int CompareVersions(const RowCell& a, const RowCell& b) {
  const auto order = std::tie(b.timestamp, b.type) <=> std::tie(a.timestamp, a.type);
  return int{order > 0} - int{order < 0};
}

}  // namespace

size_t BlockBatch::Footprint() const {
  return bytes.size() + key_bytes + blocks.size() * sizeof(Block) +
         bloom_hashes.size() * sizeof(BloomHash);
}

void BlockBatch::Clear() {
  blocks.clear();
  bytes.Clear();
  bloom_hashes.clear();
  key_bytes = 0;
}

BlockEncoder::BlockEncoder(const Layout& layout)
    : layout_(layout), compressor_(Compressor::Make(layout)) {
  family_.AppendBig(static_cast<uint8_t>(layout.family.name.size()));
  family_.Append(layout.family.name);
}

CellKey BlockEncoder::KeyOf(PaddedView row, const RowCell& cell) const {
  return {row, layout_.family.name, cell.qualifier, cell.timestamp, cell.type};
}

void BlockEncoder::BeginBlock(PaddedView row, const RowCell& cell) {
  block_.first_key = KeyOf(row, cell).Serialize();
  const BlockEncoding encoding = layout_.family.encoding;
  if (encoding != BlockEncoding::kNone) raw_.AppendBig<uint16_t>(std::to_underlying(encoding));
  if (IsDelta(encoding)) raw_.Extend(sizeof(uint32_t));
}

void BlockEncoder::Enlist(BlockBatch::Block block, std::span<const BloomHash> bloom_hashes) {
  block.bloom_hashes = bloom_hashes.size();
  batch_.bloom_hashes.append_range(bloom_hashes);
  batch_.key_bytes += block.first_key.size() + block.last_key.size();
  batch_.blocks.push_back(std::move(block));
}

void BlockEncoder::AddFinished(BlockBatch::Block block, std::string_view payload,
                               std::span<const BloomHash> bloom_hashes) {
  Flush();
  payload.copy(batch_.bytes.Extend(SealedBlockSize(payload.size())) + kBlockHeaderSize,
               payload.size());
  Enlist(std::move(block), bloom_hashes);
}

void BlockEncoder::EndBlock(PaddedView last_row, const RowCell& last_cell) {
  if (IsDelta(layout_.family.encoding)) {
    StoreBig(raw_.data() + kEncodingIdSize, static_cast<uint32_t>(unencoded_size_));
  } else if (layout_.family.encoding == BlockEncoding::kRowIndexV1) {
    const auto cells_size = static_cast<uint32_t>(raw_.size() - kEncodingIdSize);
    raw_.AppendBig(static_cast<uint32_t>(row_offsets_.size() / sizeof(uint32_t)));
    raw_.Append(row_offsets_.view());
    raw_.AppendBig(cells_size);
  }
  block_.last_key = KeyOf(last_row, last_cell).Serialize();
  block_.raw_size = raw_.size();
  block_.payload_size = compressor_->AppendUnsealedBlock(raw_.view(), batch_.bytes);
  Enlist(std::exchange(block_, {}), bloom_hashes_);

  raw_.Clear();
  row_offsets_.Clear();
  bloom_hashes_.clear();
  unencoded_size_ = 0;
}

// Nearly all cells are the next column of a row, at the same time. For those nothing about block,
// bloom or statistics needs deciding, and all state fits in registers.
template <BlockEncoding Encoding>
const RowCell* BlockEncoder::AddNextColumns(PaddedView row, const RowCell* next,
                                            const RowCell* end) {
  const size_t block_size = layout_.family.block_size;
  if (next == end || next[-1].type != CellType::kPut || unencoded_size_ >= block_size ||
      layout_.tags || layout_.family.bloom == BloomType::kRowCol) {
    return next;
  }
  const RowCell* const start = next;
  const PaddedView family = family_.view();
  const size_t key_base = kKeyOverhead + row.size() + layout_.family.name.size();
  const int64_t timestamp = next[-1].timestamp;
  size_t room = block_size - unencoded_size_;
  size_t value_bytes = 0;
  // No encoding makes such a cell larger.
  char* out = raw_.Room(room);
  const char* last_value = raw_.data() + last_value_offset_;

  // Copies, because a store through `out` could change anything else for all the compiler knows.
  RowCell previous{
      .qualifier = next[-1].qualifier, .timestamp = timestamp, .value = next[-1].value};
  for (; next != end; ++next) {
    const RowCell cell{.qualifier = next->qualifier, .timestamp = timestamp, .value = next->value};
    const size_t key_size = key_base + cell.qualifier.size();
    const size_t size = kPlainSizes + key_size + cell.value.size();
    const size_t shared = CommonPrefix(cell.qualifier, previous.qualifier);
    if (size > room || next->timestamp != timestamp || next->type != CellType::kPut ||
        CompareAfter(shared, cell.qualifier, previous.qualifier) <= 0) [[unlikely]] {
      break;
    }
    out = StoreCell<Encoding>(out,
                              {.row = row,
                               .family = family,
                               .cell = cell,
                               .key_size = key_size,
                               .first = false,
                               .previous = previous,
                               .previous_key_size = key_base + previous.qualifier.size(),
                               .same_row = true,
                               .shared_qualifier = shared},
                              last_value);
    room -= size;
    value_bytes += cell.value.size();
    previous.qualifier = cell.qualifier;
    previous.value = cell.value;
  }

  raw_.Commit(out);
  last_value_offset_ = last_value - raw_.data();
  const size_t added = block_size - room - unencoded_size_;
  unencoded_size_ += added;
  block_.stats.cells += next - start;
  block_.stats.key_bytes += added - value_bytes - kPlainSizes * (next - start);
  block_.stats.value_bytes += value_bytes;
  return next;
}

template <BlockEncoding Encoding>
Status BlockEncoder::AddEncoded(PaddedView row, std::span<const RowCell> cells) {
  const FamilySettings& family = layout_.family;
  const size_t key_overhead = kKeyOverhead + family.name.size();

  const PaddedView last_row = last_row_.view();
  const size_t row_common = CommonPrefix(row, last_row);
  int row_order = CompareAfter(row_common, row, last_row);
  const size_t shared_row = row.size() == last_row.size()
                                ? 2 + row_common
                                : size_t{row.size() >> 8 == last_row.size() >> 8};
  const RowCell* previous = &last_cell_;

  for (const RowCell *next = cells.data(), *end = next + cells.size(); next != end;) {
    const RowCell& cell = *next;
    const bool same_row = row_order == 0;
    const PaddedView previous_row = same_row ? row : last_row;
    size_t shared_qualifier = 0;
    int column_order = row_order;
    if (same_row) {
      shared_qualifier = CommonPrefix(cell.qualifier, previous->qualifier);
      column_order = CompareAfter(shared_qualifier, cell.qualifier, previous->qualifier);
    }
    const int order = column_order != 0 ? column_order : CompareVersions(cell, *previous);

    bool first = unencoded_size_ == 0;
    if (order < 0 && !first) [[unlikely]] {
      return Fail(ErrorCode::kCorrupt, "cell {} is out of order: it follows {}",
                  KeyOf(row, cell).ToString(), KeyOf(previous_row, *previous).ToString());
    }
    // HBase's seeks rely on equal keys sharing a block.
    if (unencoded_size_ >= family.block_size && order != 0) [[unlikely]] {
      EndBlock(previous_row, *previous);
      first = true;
    }
    if (first) [[unlikely]] {
      BeginBlock(row, cell);
    }
    if (first || cell.timestamp != previous->timestamp || cell.type != CellType::kPut ||
        previous->type != CellType::kPut) {
      block_.stats.NoteTimestampAndType(cell);
    }
    if (first || !same_row || (family.bloom == BloomType::kRowCol && column_order != 0)) {
      const bool known_prefix =
          family.bloom == BloomType::kRowPrefix && !first && row_common >= family.bloom_prefix_size;
      if (family.bloom != BloomType::kNone && !known_prefix) {
        bloom_hashes_.push_back(BloomHash::Of(BloomKey(family, row, cell.qualifier, bloom_key_)));
      }
      if (Encoding == BlockEncoding::kRowIndexV1 && (first || !same_row)) {
        row_offsets_.AppendBig(static_cast<uint32_t>(raw_.size() - kEncodingIdSize));
      }
    }

    const size_t key_size = key_overhead + row.size() + cell.qualifier.size();
    const size_t previous_key_size =
        key_overhead + previous_row.size() + previous->qualifier.size();
    char* out = raw_.Room(kMaxCellOverhead + key_size + cell.value.size() + cell.tags.size());
    const char* last_value = raw_.data() + (first ? 0 : last_value_offset_);
    out = StoreCell<Encoding>(out,
                              {row, family_.view(), cell, key_size, first, *previous,
                               previous_key_size, same_row, shared_row, shared_qualifier},
                              last_value);
    last_value_offset_ = last_value - raw_.data();
    unencoded_size_ += kPlainSizes + key_size + cell.value.size();
    if (layout_.tags) {
      out = IsDelta(Encoding) ? StoreVarint(out, cell.tags.size())
                              : StoreBig(out, static_cast<uint16_t>(cell.tags.size()));
      out = StorePadded(out, cell.tags);
      unencoded_size_ += sizeof(uint16_t) + cell.tags.size();
      block_.stats.max_tags_size = std::max(block_.stats.max_tags_size, cell.tags.size());
    }
    raw_.Commit(out);
    ++block_.stats.cells;
    block_.stats.key_bytes += key_size;
    block_.stats.value_bytes += cell.value.size();

    next = AddNextColumns<Encoding>(row, next + 1, end);
    previous = next - 1;
    row_order = 0;
  }

  last_row_.Assign(row);
  last_qualifier_.Assign(previous->qualifier);
  last_cell_.qualifier = last_qualifier_.view();
  last_cell_.timestamp = previous->timestamp;
  last_cell_.type = previous->type;
  last_cell_.value = previous->value;
  return {};
}

Status BlockEncoder::Add(PaddedView row, std::span<const RowCell> cells) {
  if (cells.empty()) return {};
  switch (layout_.family.encoding) {
    case BlockEncoding::kPrefix:
      return AddEncoded<BlockEncoding::kPrefix>(row, cells);
    case BlockEncoding::kDiff:
      return AddEncoded<BlockEncoding::kDiff>(row, cells);
    case BlockEncoding::kFastDiff:
      return AddEncoded<BlockEncoding::kFastDiff>(row, cells);
    case BlockEncoding::kRowIndexV1:
      return AddEncoded<BlockEncoding::kRowIndexV1>(row, cells);
    case BlockEncoding::kNone:
      break;
  }
  return AddEncoded<BlockEncoding::kNone>(row, cells);
}

void BlockEncoder::Flush() {
  if (unencoded_size_ > 0) EndBlock(last_row_.view(), last_cell_);
}

}  // namespace hbulk::hfile
