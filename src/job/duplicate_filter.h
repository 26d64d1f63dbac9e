#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/cell.h"
#include "job/schema.h"

namespace hbulk {

struct RecordCell {
  const Schema::Column* column;
  RowCell cell;
};

// Compares the records that share a row and a timestamp, each against those kept before it.
// It remembers a 128-bit hash of each cell, so its memory does not depend on the data.
class DuplicateFilter {
 public:
  explicit DuplicateFilter(size_t columns) : columns_(columns) {}

  // Begins another row or timestamp.
  void Reset() { ++round_; }

  struct Clash {
    const RecordCell* cell = nullptr;  // Null if there is none.
    uint64_t kept_position = 0;
  };

  // Unless the record gives a kept cell another value, keeps it, and removes from `cells` those
  // that merely repeat kept ones.
  Clash Add(std::vector<RecordCell>& cells, uint64_t position);

 private:
  struct Hash {
    uint64_t low;
    uint64_t high;
    bool operator==(const Hash&) const = default;
  };
  struct Kept {
    uint64_t round = 0;
    uint64_t position = 0;
    Hash hash{};
  };

  static Hash HashOf(const RowCell& cell);

  size_t columns_;
  std::vector<Kept> kept_;  // By column.
  uint64_t round_ = 1;
};

}  // namespace hbulk
