#include "job/row_history.h"

#include <algorithm>
#include <bit>
#include <ranges>
#include <tuple>

namespace hbulk {

RowHistory::RowHistory(std::span<const ColumnName> columns) {
  uint32_t families = 0;
  for (const auto& [family, qualifier] : columns) {
    if (columns_.empty() || columns_.back().family.view() != family) {
      columns_.push_back({Buffer(family), Buffer(), ++families});
    }
    columns_.push_back({Buffer(family), Buffer(qualifier), families});
  }
}

void RowHistory::Clear() {
  entries_.clear();
  values_.Clear();
  origins_ = 0;
  has_lost_cells_ = false;
}

void RowHistory::Add(Origin origin, PaddedView family, const RowCell& cell) {
  if (!Has(origin)) next_column_ = 0;
  origins_ |= origin;
  for (; next_column_ < columns_.size(); ++next_column_) {
    const Column& column = columns_[next_column_];
    int order = Compare(column.family.view(), family);
    if (order == 0) order = Compare(column.qualifier.view(), cell.qualifier);
    if (order < 0) continue;
    if (order > 0) return;
    entries_.emplace_back(static_cast<uint32_t>(next_column_), origin, cell.type, false,
                          cell.timestamp, values_.size(), cell.value.size());
    values_.Append(cell.value);
    return;
  }
}

// Of entries that differ only in origin and value.
void RowHistory::FindOthers(std::span<Entry> alike) {
  for (Entry& entry : alike) {
    const bool matched = std::ranges::any_of(alike, [&](const Entry& other) {
      return (other.origin == kAfter) != (entry.origin == kAfter) &&
             Equal(ValueOf(other), ValueOf(entry));
    });
    entry.by_others = !matched && entry.origin == kAfter;
    has_lost_cells_ |= !matched && entry.origin == kLoad && entry.type == CellType::kPut;
  }
}

void RowHistory::Finish() {
  if (std::has_single_bit(origins_)) return;
  // Of two cells with one key, HBase shows the one that was written later.
  std::ranges::sort(entries_, [](const Entry& a, const Entry& b) {
    return std::tie(a.column, b.timestamp, b.type, b.origin, a.start) <
           std::tie(b.column, a.timestamp, a.type, a.origin, b.start);
  });
  if (!Has(kAfter)) return;
  const auto same_key = [](const Entry& a, const Entry& b) {
    return a.column == b.column && a.timestamp == b.timestamp && a.type == b.type;
  };
  for (const auto alike : entries_ | std::views::chunk_by(same_key)) FindOthers(alike);
}

int64_t RowHistory::Newest(uint8_t origins) const {
  int64_t newest = INT64_MIN;
  for (const Entry& entry : entries_) {
    if ((entry.origin & origins) != 0) newest = std::max(newest, entry.timestamp);
  }
  return newest;
}

std::vector<int64_t> RowHistory::TimesOfOthers() const {
  std::vector<int64_t> times;
  for (const Entry& entry : entries_) {
    if (entry.by_others) times.push_back(entry.timestamp);
  }
  std::ranges::sort(times);
  times.erase(std::ranges::unique(times).begin(), times.end());
  return times;
}

}  // namespace hbulk
