#pragma once

#include <span>
#include <vector>

#include "base/buffer.h"
#include "snapshot/slice_scanner.h"

namespace hbulk {

// Copies a scanner's cells into batches of whole rows, whatever their families and blocks.
class RowGatherer {
 public:
  // A batch keeps within `max_size` bytes, unless one cell is larger.
  RowGatherer(snapshot::SliceScanner& scanner, size_t max_size)
      : scanner_(scanner), max_size_(max_size) {}

  // Call it when the scanner starts a slice.
  void Reset() { pending_ = {}; }

  // Valid until the next call; none at the slice's end. Two cells are in the same row just if their
  // row.data() are equal, and neighbours of the same family just if their family.data() are.
  Result<std::span<const Cell>> Next();

  // Whether the batch's last row did not fit, and goes on in the next.
  bool cut_short() const { return cut_short_; }

 private:
  PaddedView Keep(PaddedView bytes) {
    char* const start = std::exchange(out_, StorePadded(out_, bytes));
    return {start, bytes.size()};
  }

  // Takes cells from `pending_`. False if the batch is complete.
  bool Take();

  snapshot::SliceScanner& scanner_;
  const size_t max_size_;
  std::span<const Cell> pending_;
  std::vector<Cell> cells_;
  Buffer bytes_;  // Only its room is used. That never moves within a batch.
  char* out_ = nullptr;
  bool cut_short_ = false;
};

}  // namespace hbulk
