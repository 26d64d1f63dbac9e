// Walks the index, and in step with it the file's blocks, so that each vouches for the other.
#include "hfile/check.h"

#include <optional>

#include "hfile/cell_checker.h"

namespace hbulk::hfile {
namespace {

class BlockChecker {
 public:
  BlockChecker(const Reader& reader, JobMonitor& monitor)
      : reader_(reader),
        source_(reader.source()),
        monitor_(monitor),
        input_(source_, source_.good_read_size),
        index_input_(source_, 0),
        cells_(reader) {}

  Status Run() {
    const Trailer& trailer = reader_.trailer();
    TRY(CheckNode(reader_.root(), {.offset = trailer.root_index_offset()}, 1));
    if (const std::optional<Block> extra = TRY(NextDataBlock())) {
      return source_.Corrupt(extra->handle.offset, "the index leaves out this data block");
    }
    monitor_.Advance(source_.size - offset_);
    if (data_blocks_ > 0 &&
        trailer.last_data_block_offset() != static_cast<uint64_t>(previous_offset_)) {
      return reader_.BadTrailer("the trailer puts the last data block at byte {}, not {}",
                                trailer.last_data_block_offset(), previous_offset_);
    }
    if (reader_.middle() && middle_block_ != (data_blocks_ - 1) / 2) {
      return source_.Corrupt(trailer.root_index_offset(),
                             "the mid-key is not that of the middle data block");
    }
    return cells_.Finish();
  }

 private:
  // Verifies the checksums of all blocks on the way. Empty after the last.
  Result<std::optional<Block>> NextDataBlock() {
    const uint64_t end = reader_.trailer().root_index_offset();
    while (offset_ != end) {
      TRY(monitor_.CheckCancelled());
      const Block block = TRY(input_.Read(offset_));
      if (block.handle.end() > end) {
        return source_.Corrupt(offset_, "the block runs into the root index");
      }
      offset_ = block.handle.end();
      monitor_.Advance(block.handle.size);
      if (IsData(block.header.type)) return block;
    }
    return std::nullopt;
  }

  Status CheckDataBlock(const IndexEntries::Entry& entry, uint64_t node_offset) {
    const std::optional<Block> block = TRY(NextDataBlock());
    if (!block || block->handle != entry.block) {
      return source_.Corrupt(node_offset,
                             "the index has {} bytes at byte {} for data block {}, which is wrong",
                             entry.block.size, entry.block.offset, data_blocks_);
    }
    const uint64_t offset = block->handle.offset;
    if (data_blocks_ == 0 && reader_.trailer().first_data_block_offset() != offset) {
      return reader_.BadTrailer("the trailer puts the first data block at byte {}, not {}",
                                reader_.trailer().first_data_block_offset(), offset);
    }
    // Reverse scans follow these.
    if (block->header.previous_offset != previous_offset_) {
      return source_.Corrupt(offset, "the block puts the previous data block at byte {}, not {}",
                             block->header.previous_offset, previous_offset_);
    }
    previous_offset_ = offset;
    ++data_blocks_;
    return cells_.Add(*block, *CellKey::Parse(entry.key));
  }

  Status CheckNode(const IndexEntries& node, BlockHandle place, uint32_t level) {
    uint32_t position = 0;
    for (const IndexEntries::Entry& entry : node.entries()) {
      if (level == reader_.trailer().index_levels()) {
        if (reader_.middle() == MiddleEntry{place, position++}) middle_block_ = data_blocks_;
        TRY(CheckDataBlock(entry, place.offset));
        continue;
      }
      const IndexEntries child = TRY(reader_.ReadChild(entry.block, level, index_input_));
      if (child.entries().front().key != entry.key) {
        return source_.Corrupt(place.offset,
                               "index key {} is not the first of the index block at byte {}",
                               CellKey::Parse(entry.key)->ToString(), entry.block.offset);
      }
      TRY(CheckNode(child, entry.block, level + 1));
    }
    return {};
  }

  const Reader& reader_;
  const Source& source_;
  JobMonitor& monitor_;
  BlockInput input_;
  BlockInput index_input_;
  CellChecker cells_;

  uint64_t offset_ = 0;
  uint64_t data_blocks_ = 0;
  int64_t previous_offset_ = -1;
  std::optional<uint64_t> middle_block_;
};

}  // namespace

Status Check(const Reader& reader, JobMonitor& monitor) {
  return BlockChecker(reader, monitor).Run();
}

}  // namespace hbulk::hfile
