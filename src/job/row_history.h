#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/cell.h"
#include "job/schema.h"
#include "snapshot/deletes.h"

namespace hbulk {

// The raw cells of one row from before a load, of the load itself and from after it, and what
// HBase would show of any of them together. Keeps only some columns. Not thread-safe.
class RowHistory {
 public:
  enum Origin : uint8_t { kBefore = 1, kLoad = 2, kAfter = 4 };

  // A choice of cells: those of some origins, and those that others wrote up to a time.
  struct State {
    uint8_t origins = 0;
    int64_t others_until = INT64_MIN;
  };

  // `columns` is sorted.
  explicit RowHistory(std::span<const ColumnName> columns);

  void Clear();

  // The cells of one origin come together, in HBase's order.
  void Add(Origin origin, PaddedView family, const RowCell& cell);

  // Call it after the last Add().
  void Finish();

  bool Has(Origin origin) const { return (origins_ & origin) != 0; }
  int64_t Newest(uint8_t origins) const;

  // The timestamps, in order, of the cells from after the load that are of neither other origin.
  std::vector<int64_t> TimesOfOthers() const;

  // Whether a Put of the load is not there after it, as when a compaction has applied a delete.
  bool HasLostCells() const { return has_lost_cells_; }

  // Calls `visit(const Cell&)` on each version that no marker hides, in HBase's order.
  template <typename Visit>
  void Show(State state, Visit visit);

 private:
  struct Column {
    Buffer family;
    Buffer qualifier;
    uint32_t family_number;
  };
  struct Entry {
    uint32_t column;
    Origin origin;
    CellType type;
    bool by_others;
    int64_t timestamp;
    size_t start;
    size_t size;
  };

  PaddedView ValueOf(const Entry& entry) const {
    return values_.view().Skip(entry.start).First(entry.size);
  }
  void FindOthers(std::span<Entry> alike);

  std::vector<Column> columns_;  // Each family starts with the empty qualifier of its markers.
  std::vector<Entry> entries_;
  Buffer values_;
  uint8_t origins_ = 0;
  size_t next_column_ = 0;
  bool has_lost_cells_ = false;
  snapshot::DeletesByTime deletes_;
};

template <typename Visit>
void RowHistory::Show(State state, Visit visit) {
  const Column* last = nullptr;
  Cell cell;
  for (const Entry& entry : entries_) {
    const bool by_others = entry.by_others && entry.timestamp <= state.others_until;
    if ((entry.origin & state.origins) == 0 && !by_others) continue;
    const Column& column = columns_[entry.column];
    if (last == nullptr || last->family_number != column.family_number) deletes_.StartRow();
    if (std::exchange(last, &column) != &column) deletes_.StartColumn();
    cell.family = column.family.view();
    cell.qualifier = column.qualifier.view();
    cell.timestamp = entry.timestamp;
    cell.type = entry.type;
    cell.value = ValueOf(entry);
    if (entry.type != CellType::kPut) {
      deletes_.Add(cell);
    } else if (!deletes_.Hides(cell)) {
      visit(cell);
    }
  }
}

}  // namespace hbulk
