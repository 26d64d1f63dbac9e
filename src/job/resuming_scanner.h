#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "job/scan_input.h"

namespace hbulk {

// Reads a selection with no file open between calls: it copies some rows, closes the files, and
// opens them again for the next. That is slow, but hundreds of these fit in little memory.
class ResumingScanner {
 public:
  // Holds about `held_size` bytes, in whole rows, and takes `reading_size` more within a call.
  // `input` and `meter`, which counts the bytes read, must outlive it.
  ResumingScanner(const ScanInput& input, snapshot::Selection selection, size_t held_size,
                  uint64_t reading_size, std::atomic<uint64_t>& meter)
      : input_(input),
        selection_(std::move(selection)),
        held_size_(held_size),
        reading_size_(reading_size),
        meter_(meter) {}

  // As SliceScanner::Next(), but for puts only, and without their tags.
  Result<std::span<const Cell>> Next();

 private:
  Status Refill();

  // Returns the first row that it had no room for, if any.
  Result<std::optional<std::string>> Copy(snapshot::ScanPlan& plan);

  const ScanInput& input_;
  snapshot::Selection selection_;  // What is left to read.
  size_t held_size_;
  uint64_t reading_size_;
  std::atomic<uint64_t>& meter_;

  // For each run of cells of one row and family: row | family | varint count | cells.
  Buffer held_;
  size_t next_ = 0;
  std::vector<Cell> cells_;
};

}  // namespace hbulk
