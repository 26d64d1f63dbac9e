#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "base/buffer.h"
#include "snapshot/deletes.h"
#include "snapshot/family_rules.h"
#include "snapshot/run.h"

namespace hbulk::snapshot {

// Decides which stored cells HBase's scanner would show. Not thread-safe.
class Visibility {
 public:
  // `table` must outlive this object.
  Visibility(const TableDescriptor& table, const Selection& selection);

  // Forgets the row that it was in.
  void Reset() { rules_ = nullptr; }

  // Leaves in `run` only its visible cells. Takes each run of a merge in turn. A cell with
  // visibility labels is kUnsupported.
  Status Filter(Run& run);

 private:
  // Whether nothing in the run can be hidden, unless by the cells before it.
  static bool IsHarmless(const Run& run, const FamilyRules& rules);

  bool Continues(const Cell& cell, const FamilyRules& rules) const {
    return rules_ == &rules && Equal(cell.row, row_.view());
  }
  void StartRow(const Cell& first, const FamilyRules& rules);
  void StartColumn(const Cell& first);

  // Each takes the next cell of the current column.
  bool Shows(const Cell& cell);
  bool SurvivesDeletes(const Cell& cell);
  bool FitsVersions(const Cell& cell);

  bool HasExpired(const Cell& cell) const;

  std::vector<FamilyRules> families_;
  const bool raw_;
  const int64_t now_;

  // The current row and family.
  const FamilyRules* rules_ = nullptr;
  Buffer row_;
  bool has_markers_ = false;
  size_t next_qualifier_ = 0;  // The first of those selected that is not yet passed.
  DeletesByTime by_time_;
  DeletesBySequence by_sequence_;

  // The current column.
  Buffer qualifier_;
  bool open_ = false;  // It is selected, and may have more to show.
  uint32_t versions_ = 0;
  std::optional<std::pair<int64_t, CellType>> last_shown_;
};

}  // namespace hbulk::snapshot
