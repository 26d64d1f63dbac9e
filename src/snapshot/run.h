#pragma once

#include <cstddef>
#include <span>

#include "base/cell.h"
#include "hfile/block_part.h"
#include "hfile/file_info.h"

namespace hbulk::snapshot {

// Consecutive stored cells of one family. Those of one row share one view of it.
struct Run {
  std::span<Cell> cells;
  size_t family = 0;  // Its place in the table's descriptor.

  // Whether they are known to be puts without tags, each in another column, and all within `times`.
  bool plain = false;
  hfile::TimeRange times;

  hfile::BlockPart origin;  // What they were taken from, if from one file.
};

}  // namespace hbulk::snapshot
