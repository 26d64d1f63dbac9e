#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "job/duplicate_filter.h"
#include "job/row_sort.h"
#include "job/schema.h"
#include "job/sorted_supply.h"

namespace hbulk {

// Two records that give one cell different values.
struct Conflict {
  std::string row;
  ColumnName column;
  std::string later_value;
  RecordPlace earlier;
  RecordPlace later;
};

struct RowOptions {
  const Schema& schema;
  RecordOrder order;
  bool stop_on_conflict;
  bool one_record_a_row = false;  // Any two with one key conflict, whatever their cells.
  SortOptions row_sort;           // For the cells of a row that several records make.
  FirstFinding<Conflict>& conflict;
};

// Turns an import's sorted fragments into cells in HBase's order. Not thread-safe.
class RowWriter final : public FragmentDecoder {
 public:
  // `options` must outlive this object.
  RowWriter(const RowOptions& options, const Runs& runs, JobMonitor& monitor);

  RowCounts counts() const override { return counts_; }

 private:
  Status Decode(Merger& merger, CellSink& sink) override;

  // Calls `Status visit(const Schema::Column&, const RowCell&)` on each cell of a fragment.
  template <typename Visit>
  Status ForEachCell(Fragment fragment, Visit visit);

  Status WriteWholeRow(Fragment fragment);

  // Writes the row that `first` and `second` begin, and returns the fragment after it.
  Result<Fragment> WriteGatheredRow(Fragment first, Fragment second, Merger& merger);
  Result<bool> FilterRecord(Fragment fragment);
  Status AddToRowSort(const Schema::Column& column, const RowCell& cell);
  Status WriteSortedRow(PaddedView row);

  Status Encode(PaddedView row, uint32_t family, size_t count);

  const RowOptions& options_;
  CellSink* sink_ = nullptr;
  RowCounts counts_;
  std::array<RowCell, 64> cells_;

  DuplicateFilter filter_;
  std::vector<RecordCell> record_cells_;
  Buffer first_record_;
  Buffer sort_key_;
  RowSort row_sort_;
};

}  // namespace hbulk
