#pragma once

#include <memory>

#include "job/schema.h"
#include "sort/sorter.h"

namespace hbulk {

// Puts the cells of one row in HBase's order. Each is sorted as a fragment of its own, so a row
// larger than memory spills like anything else. Not thread-safe.
class RowSort {
 public:
  static constexpr size_t kMaxColumnSize = UINT16_MAX - sizeof(kDataTable);

  RowSort(const SortOptions& options, JobMonitor& monitor) : options_(options), monitor_(monitor) {}

  // `column` is any bytes that sort as the cell's column does. `origin` is the caller's own.
  Status Add(PaddedView column, const RowCell& cell, uint32_t origin = 0) {
    if (!sorter_) sorter_ = TRY(Sorter::Make(options_, monitor_));
    const size_t size = column.size() + cell.value.size() + cell.tags.size();
    const uint64_t falling_type = UINT8_MAX - std::to_underlying(cell.type);
    FragmentWriter writer(TRY(sorter_->Room(0, FragmentWriter::MaxSize(size, 1))), kDataTable,
                          column, cell.timestamp ^ kLatestTimestamp, falling_type << 32 | origin);
    writer.Add(cell, cell_flags::kType | cell_flags::kTags);
    sorter_->Commit(0, writer.Finish());
    return {};
  }

  // Calls `Status visit(PaddedView column, RowCell&, uint32_t origin)` on each cell, which lacks
  // its qualifier, and starts afresh.
  template <typename Visit>
  Status Drain(Visit visit) {
    if (!sorter_) return {};
    return sorter_->Drain([&](Fragment fragment) {
      const auto [version, position, bytes] = fragment.rest();
      RowCell cell;
      FragmentReader(bytes, static_cast<int64_t>(version) ^ kLatestTimestamp).Next(cell);
      return visit(RowOf(fragment), cell, static_cast<uint32_t>(position));
    });
  }

 private:
  SortOptions options_;
  JobMonitor& monitor_;
  std::unique_ptr<Sorter> sorter_;
};

}  // namespace hbulk
