#pragma once

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "base/cell.h"

namespace hbulk::output {

// Finds the number of each cell's column. Rows mostly have the same columns, so it first tries
// the one that came after the previous cell's column last time. Not thread-safe.
class ColumnFinder {
 public:
  // Columns are numbered from zero in the order of these calls.
  void Add(std::string_view family, std::string_view qualifier) {
    sorted_.insert(LowerBound({family, qualifier}), entries_.size());
    entries_.push_back({.family = Buffer(family), .qualifier = Buffer(qualifier)});
  }

  std::optional<size_t> Find(const Cell& cell) {
    if (entries_.empty()) return std::nullopt;
    size_t& next = entries_[previous_].next;
    if (!Matches(next, cell)) [[unlikely]] {
      const auto found = LowerBound({cell.family, cell.qualifier});
      if (found == sorted_.end() || !Matches(*found, cell)) return std::nullopt;
      next = *found;
    }
    return previous_ = next;
  }

  using Name = std::pair<std::string_view, std::string_view>;  // Family and qualifier.
  Name NameOf(size_t column) const {
    return {entries_[column].family.view(), entries_[column].qualifier.view()};
  }

 private:
  struct Entry {
    Buffer family;
    Buffer qualifier;
    size_t next = 0;
  };

  bool Matches(size_t column, const Cell& cell) const {
    const Entry& entry = entries_[column];
    return Equal(cell.qualifier, entry.qualifier.view()) && Equal(cell.family, entry.family.view());
  }

  std::vector<size_t>::const_iterator LowerBound(const Name& name) const {
    return std::ranges::lower_bound(sorted_, name, {}, [this](size_t i) { return NameOf(i); });
  }

  std::vector<Entry> entries_;
  std::vector<size_t> sorted_;
  size_t previous_ = 0;
};

}  // namespace hbulk::output
