#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "hfile/block_encoder.h"
#include "job/duplicate_filter.h"
#include "job/schema.h"
#include "sort/merger.h"
#include "sort/sorter.h"

namespace hbulk {

// Two records that give one cell different values.
struct Conflict {
  std::string row;
  ColumnName column;
  std::string later_value;
  RecordPlace earlier;
  RecordPlace later;
};

struct RowCounts {
  uint64_t rows = 0;
  uint64_t cells = 0;
  uint64_t records_written = 0;
  uint64_t records_merged = 0;
  uint64_t max_versions = 0;  // The most timestamps in one row.

  void Merge(const RowCounts& other);
};

struct RowOptions {
  const Schema* schema;
  RecordOrder order;
  bool stop_on_conflict;
  SortOptions row_sort;  // For the cells of a row that several records make.
};

// Turns sorted fragments into cells in HBase's order, and feeds each family's encoder.
// Not thread-safe.
class RowWriter {
 public:
  // Calls `on_block` whenever an encoder has finished one.
  RowWriter(const RowOptions& options, std::span<hfile::BlockEncoder> encoders,
            std::function<Status()> on_block, JobMonitor& monitor);

  // The merger must not end within a row.
  Status Write(Merger& merger);

  const RowCounts& counts() const { return counts_; }

  // Set if that is why Write() failed.
  const std::optional<Conflict>& conflict() const { return conflict_; }

 private:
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
  Status Advance(Fragment fragment);

  const RowOptions& options_;
  std::span<hfile::BlockEncoder> encoders_;
  std::function<Status()> on_block_;
  JobMonitor& monitor_;
  uint64_t unreported_bytes_ = 0;
  RowCounts counts_;
  std::array<RowCell, 64> cells_;

  DuplicateFilter filter_;
  std::vector<RecordCell> record_cells_;
  Buffer first_record_;
  Buffer sort_key_;
  std::unique_ptr<Sorter> row_sorter_;
  std::optional<Conflict> conflict_;
};

}  // namespace hbulk
