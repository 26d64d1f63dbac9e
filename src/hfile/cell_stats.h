#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "base/cell.h"

namespace hbulk::hfile {

inline bool IsFamilyDelete(CellType type) {
  return type == CellType::kDeleteFamily || type == CellType::kDeleteFamilyVersion;
}

// What the file info says about a file's cells.
struct CellStats {
  uint64_t cells = 0;
  uint64_t key_bytes = 0;
  uint64_t value_bytes = 0;
  uint64_t family_deletes = 0;
  size_t max_tags_size = 0;
  int64_t min_timestamp = kLatestTimestamp;
  int64_t max_timestamp = std::numeric_limits<int64_t>::min();
  int64_t earliest_put = kLatestTimestamp;

  void NoteTimestampAndType(const RowCell& cell) {
    min_timestamp = std::min(min_timestamp, cell.timestamp);
    max_timestamp = std::max(max_timestamp, cell.timestamp);
    if (cell.type == CellType::kPut) {
      earliest_put = std::min(earliest_put, cell.timestamp);
      return;
    }
    if (IsFamilyDelete(cell.type)) ++family_deletes;
    // These hide all older cells, so a read of any earlier time must not skip their file.
    if (cell.type == CellType::kDeleteFamily || cell.type == CellType::kDeleteColumn) {
      min_timestamp = std::min<int64_t>(min_timestamp, 0);
    }
  }

  void Merge(const CellStats& other) {
    cells += other.cells;
    key_bytes += other.key_bytes;
    value_bytes += other.value_bytes;
    family_deletes += other.family_deletes;
    max_tags_size = std::max(max_tags_size, other.max_tags_size);
    min_timestamp = std::min(min_timestamp, other.min_timestamp);
    max_timestamp = std::max(max_timestamp, other.max_timestamp);
    earliest_put = std::min(earliest_put, other.earliest_put);
  }
};

}  // namespace hbulk::hfile
