// Which puts of one row and family its delete markers hide. Both classes take the cells in HBase's
// order, in which the family's markers come first, under the empty qualifier.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "base/cell.h"

namespace hbulk::snapshot {

inline bool IsMarker(CellType type) {
  return type >= CellType::kDelete && type <= CellType::kDeleteFamily;
}

inline bool IsFamilyMarker(CellType type) {
  return type == CellType::kDeleteFamily || type == CellType::kDeleteFamilyVersion;
}

// The usual rule: a marker hides by timestamp alone, even puts that were written after it.
class DeletesByTime {
 public:
  void StartRow() {
    family_until_.reset();
    family_versions_.clear();
  }
  void StartColumn() {
    column_deleted_ = false;
    version_.reset();
  }
  void Add(const Cell& marker);

  bool Hides(const Cell& put) const {
    return column_deleted_ || put.timestamp == version_ || put.timestamp <= family_until_ ||
           (!family_versions_.empty() && family_versions_.contains(put.timestamp));
  }

 private:
  std::optional<int64_t> family_until_;
  std::set<int64_t> family_versions_;
  bool column_deleted_ = false;
  std::optional<int64_t> version_;
};

// NEW_VERSION_BEHAVIOR: a marker hides only puts written before it, and a put that newer ones ever
// pushed past the family's limit stays hidden, even if they were deleted since.
class DeletesBySequence {
 public:
  void StartRow(uint32_t max_versions);
  void StartColumn(const Cell& first);
  void Add(const Cell& marker);

  // Must see each put of the column, once.
  bool Hides(const Cell& put);

 private:
  // The writes up to a marker that covers all versions until some time, or up to the present.
  struct Era {
    std::optional<int64_t> deleted_until;

    // By timestamp, the sequence ids of the markers for single versions.
    std::map<int64_t, std::set<int64_t>> deleted_versions;

    // For the moment of each such marker, and for the era's end, the sequence ids of the puts so
    // far that were live just then.
    std::map<int64_t, std::set<int64_t>> live_at = {{INT64_MAX, {}}};

    // Counts a put as live from `written` to `gone`. False if there was no room for it.
    bool Admit(int64_t written, int64_t gone, uint32_t max_versions);
  };
  using Eras = std::map<int64_t, Era>;  // By the sequence id that ends each.

  struct Put {
    int64_t timestamp;
    int64_t written;
  };

  uint32_t max_versions_ = 0;
  Eras family_;
  Eras column_;
  std::optional<Put> last_put_;
};

}  // namespace hbulk::snapshot
