#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "hfile/block_input.h"
#include "hfile/cell_decoder.h"
#include "snapshot/run.h"
#include "snapshot/slice.h"

namespace hbulk::snapshot {

// What the readers of a slice's parts share.
struct ReadingRoom {
  size_t max_read_size = 0;  // For each, unless a block is larger.
  uint64_t memory = 0;       // The most that the slice may take.
  uint64_t taken = 0;        // Grows if a block is larger than was expected.
};

// Reads the stored cells of the selected rows from one file's part of a slice. Cells that are out
// of order or of another family are kCorrupt: HBase loads such files unchecked. Not thread-safe.
class PartReader {
 public:
  // All that is passed must last until the next Start.
  void Start(const FilePart& part, std::span<const RowRange> ranges, std::string_view family,
             ReadingRoom& room);

  // Replaces run() with the next; one with no cells at the end.
  Status Next();
  Run& run() { return run_; }

 private:
  Status StartBlock();
  Status MakeRoomFor(hfile::BlockHandle block);
  Status Decode();

  // Checks a batch, and fills in what `run_` says of it.
  Status Examine(std::span<Cell> cells);
  Status CheckEdges(const Cell& first, const Cell& last);
  Failure OutOfOrder(const CellKey& before, const Cell& cell) const;

  // Takes the cells before `row` off the batch.
  std::span<Cell> TakeBefore(std::string_view row);

  const FilePart* part_ = nullptr;
  std::span<const RowRange> ranges_;  // Those not yet passed.
  Buffer family_;
  ReadingRoom* room_ = nullptr;
  uint64_t taken_ = 0;  // Of that.

  hfile::BlockInput input_;
  std::span<const hfile::BlockHandle> blocks_;  // Those not yet started.
  hfile::Block block_{};
  uint64_t block_offset_ = 0;
  uint64_t stretch_end_ = 0;  // Of the blocks that are close enough to fetch together.

  hfile::CellDecoder decoder_;
  std::span<Cell> batch_;  // Decoded, and not yet in a run.
  Buffer last_key_;        // Of the batch, to check the next against.
  Run run_;
};

}  // namespace hbulk::snapshot
