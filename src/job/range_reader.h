#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/budget.h"
#include "job/scan_pass.h"
#include "sort/run.h"

namespace hbulk {

// For reading a table while each thread also holds rows or blocks.
inline snapshot::ScanBudget BudgetBesideRows(const Budget& budget) {
  return {.memory = budget.threads * budget.work_size / 2, .threads = budget.threads};
}

// The rows whose sort keys are in `range`, which is not empty.
snapshot::RowRange RowRangeOf(const KeyRange& range);

// The parts of merged `ranges` that lie within `bounds`.
std::vector<snapshot::RowRange> Within(std::span<const snapshot::RowRange> ranges,
                                       const snapshot::RowRange& bounds);

// Reads some ranges of a source on the calling thread, with one thread's share of the budget.
class RangeReader {
 public:
  // Reads `table` in place of the input's own, and must not outlive either.
  static Result<std::unique_ptr<RangeReader>> Open(const ScanInput& input,
                                                   const snapshot::TableFiles& table,
                                                   std::vector<snapshot::RowRange> ranges);

  // As SliceScanner::Next(), but to the end of the ranges.
  Result<std::span<const Cell>> Next();
  const hfile::BlockPart& origin() const { return reader_->origin(); }

  uint64_t rows() const { return reader_->rows(); }
  uint64_t bytes_read() const { return pass_->bytes_read(); }

 private:
  explicit RangeReader(ScanInput input) : input_(std::move(input)) {}

  ScanInput input_;
  std::unique_ptr<ScanPass> pass_;
  std::optional<ScanPass::Reader> reader_;
};

}  // namespace hbulk
