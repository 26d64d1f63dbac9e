#include "hfile/block_copier.h"

#include <functional>

#include "hfile/reader.h"

namespace hbulk::hfile {
namespace {

// Each costs a second decoding. A file's last block is usually one.
constexpr size_t kMaxMisfits = 4;

size_t KeySizeOf(const Cell& cell) {
  return kKeyOverhead + cell.row.size() + cell.family.size() + cell.qualifier.size();
}

}  // namespace

bool BlockCopier::Suits(const BlockPart& part) const {
  const Layout& theirs = part.file->layout();
  const FamilySettings& family = layout_.family;
  return (misfits_ < kMaxMisfits || part.file != file_) && !layout_.tags && !theirs.tags &&
         !part.file->cell_format().sequence_ids && part.cells[0].family == family.name &&
         theirs.family.encoding == family.encoding &&
         theirs.family.compression == family.compression &&
         (family.compression != Compression::kZstd || theirs.zstd == layout_.zstd);
}

void BlockCopier::Begin(const BlockPart& part) {
  block_ = {.payload_size = part.block->stored.size(),
            .raw_size = part.block->raw.size(),
            .first_key = CellKey::Of(part.cells[0]).Serialize()};
  file_ = part.file;
  offset_ = part.block->handle.offset;
  stored_.Assign(part.block->stored);
  bloom_hashes_.clear();
}

void BlockCopier::Note(std::span<const Cell> cells) {
  const FamilySettings& family = layout_.family;
  CellStats stats = block_->stats;
  const char* row = nullptr;
  for (const Cell& cell : cells) {
    stats.NoteTimestampAndType(cell);
    stats.key_bytes += KeySizeOf(cell);
    stats.value_bytes += cell.value.size();
    const bool same_row = std::exchange(row, cell.row.data()) == cell.row.data();
    if (family.bloom == BloomType::kNone || (same_row && family.bloom != BloomType::kRowCol))
      continue;
    const std::string_view key = BloomKey(family, cell.row, cell.qualifier, bloom_key_);
    if (!bloom_hashes_.empty() && key == last_bloom_key_.view()) continue;
    bloom_hashes_.push_back(BloomHash::Of(key));
    last_bloom_key_.Assign(key);
  }
  stats.cells += cells.size();
  block_->stats = stats;
}

Status BlockCopier::End(const Cell& last) {
  // A block ends with the cell that fills it.
  const CellStats& stats = block_->stats;
  const size_t size = kPlainSizes * stats.cells + stats.key_bytes + stats.value_bytes;
  const size_t before_last = size - kPlainSizes - KeySizeOf(last) - last.value.size();
  const size_t wanted = layout_.family.block_size;
  misfits_ = size >= wanted - wanted / 4 && before_last < wanted ? 0 : misfits_ + 1;
  if (misfits_ > 0) return Flush();

  block_->last_key = CellKey::Of(last).Serialize();
  encoder_.AddFinished(*std::exchange(block_, std::nullopt), stored_.view(), bloom_hashes_);
  return {};
}

Status BlockCopier::Encode(std::span<const Cell> cells) {
  return rows_.ForEach(cells, std::bind_front(&BlockEncoder::Add, &encoder_));
}

Status BlockCopier::Flush() {
  const std::optional<BlockBatch::Block> block = std::exchange(block_, std::nullopt);
  if (!block) return {};
  Decompressor decompressor;
  CellDecoder decoder({.encoding = layout_.family.encoding});
  const auto raw =
      decompressor.Decompress(layout_.family.compression, stored_.view(), block->raw_size);
  const bool started = raw && decoder.Start(*raw);
  for (uint64_t left = block->stats.cells; left > 0;) {
    const std::span<const Cell> cells =
        started && !decoder.done() ? decoder.Next() : std::span<Cell>();
    if (cells.empty()) return Fail(ErrorCode::kCorrupt, "a block cannot be decoded a second time");
    const size_t count = std::min(left, cells.size());
    TRY(Encode(cells.first(count)));
    left -= count;
  }
  return {};
}

Status BlockCopier::Add(std::span<const Cell> cells, const BlockPart& part) {
  const bool intact = cells.data() == part.cells.data() && cells.size() == part.cells.size();
  if (!intact || !block_ || part.file != file_ || part.block->handle.offset != offset_ ||
      part.cells_before != block_->stats.cells) {
    TRY(Flush());
    if (!intact || part.cells_before > 0 || !Suits(part)) return Encode(cells);
    Begin(part);
  }
  Note(cells);
  return part.is_last ? End(cells.back()) : Status();
}

}  // namespace hbulk::hfile
