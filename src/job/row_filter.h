#pragma once

#include <optional>
#include <span>
#include <vector>

#include "job/row_gatherer.h"
#include "job/scan_input.h"
#include "output/column_finder.h"
#include "snapshot/slice_scanner.h"

namespace hbulk {

// A SliceScanner that applies a ScanInput's expressions: it leaves out the rows that fail the
// condition, and gives the others their new keys. Rows may be of any size.
class RowFilter {
 public:
  // Both must outlive this object.
  RowFilter(snapshot::ScanPlan& plan, const ScanInput& input);

  // As in SliceScanner.
  void Start(snapshot::Slice slice);
  Result<std::span<const Cell>> Next() {
    return input_.expressions.empty() ? scanner_.Next() : NextKept();
  }

  const hfile::BlockPart& origin() const { return scanner_.origin(); }

  // With a key expression, its result for each row in what Next() last returned.
  std::span<const PaddedView> new_keys() const { return new_keys_; }

 private:
  Result<std::span<const Cell>> NextKept();

  // Each works on `batch_`.
  void CollectInputs();
  Status LookUpInputsOfLastRow();
  Result<bool> Judge(size_t row, const expr::Values* where, const expr::Values* key);
  Status Evaluate();
  void DropCells();

  const ScanInput& input_;
  snapshot::SliceScanner scanner_;
  std::optional<RowGatherer> gatherer_;  // Unless the scanner's own batches will do.
  std::optional<expr::Evaluator> where_;
  std::optional<expr::Evaluator> key_;
  output::ColumnFinder finder_;
  std::vector<bool> hidden_;  // For each input column, whether only the expressions need it.

  std::span<const Cell> batch_;  // What is not yet handed out.
  std::vector<expr::Values> inputs_;
  std::vector<Buffer> looked_up_;
  std::vector<PaddedView> keys_;  // Of each row in the batch; empty for one that is left out.
  std::vector<Cell> kept_cells_;
  size_t next_key_ = 0;
  std::span<const PaddedView> new_keys_;

  // A row that spans batches is judged in its first.
  Buffer last_row_;
  Buffer last_key_;
  Buffer continued_key_;
};

}  // namespace hbulk
