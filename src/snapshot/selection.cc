#include "snapshot/selection.h"

#include <algorithm>
#include <utility>

namespace hbulk::snapshot {

RowRange RowRange::OfPrefix(std::string_view prefix) {
  std::string stop(prefix.substr(0, prefix.find_last_not_of('\xFF') + 1));
  if (!stop.empty()) ++stop.back();
  return {std::string(prefix), std::move(stop)};
}

RowRange RowRange::Intersect(const RowRange& other) const {
  return {std::max(start, other.start), stop.empty() || other.EndsBy(stop) ? other.stop : stop};
}

std::vector<RowRange> MergeRanges(std::vector<RowRange> ranges) {
  std::erase_if(ranges, [](const RowRange& range) { return range.empty(); });
  std::ranges::sort(ranges, {}, &RowRange::start);
  size_t count = 0;
  for (RowRange& range : ranges) {
    RowRange* const last = count > 0 ? &ranges[count - 1] : nullptr;
    if (last == nullptr || (!last->stop.empty() && last->stop < range.start)) {
      std::swap(ranges[count++], range);
    } else if (!last->stop.empty() && !range.EndsBy(last->stop)) {
      last->stop = std::move(range.stop);
    }
  }
  ranges.resize(count);
  return ranges;
}

std::span<const RowRange> Overlapping(std::span<const RowRange> ranges, const RowRange& bounds) {
  if (bounds.empty()) return {};
  const auto before = [&](const RowRange& range) { return range.EndsBy(bounds.start); };
  const auto not_after = [&](const RowRange& range) { return !bounds.EndsBy(range.start); };
  const auto first = std::ranges::partition_point(ranges, before);
  return {first, std::partition_point(first, ranges.end(), not_after)};
}

bool Selection::HasFamily(std::string_view family) const {
  return columns.empty() || std::ranges::contains(columns, family, &SelectedColumn::family);
}

std::vector<std::string> Selection::QualifiersOf(std::string_view family) const {
  std::vector<std::string> qualifiers;
  for (const SelectedColumn& column : columns) {
    if (column.family != family) continue;
    if (!column.qualifier) return {};
    qualifiers.push_back(*column.qualifier);
  }
  std::ranges::sort(qualifiers);
  return qualifiers;
}

}  // namespace hbulk::snapshot
