#pragma once

#include <cstddef>
#include <span>

#include "base/cell.h"
#include "hfile/file_info.h"
#include "snapshot/open_file.h"

namespace hbulk::snapshot {

// Consecutive cells of one file, where its decoder left them. Those of one row share one view of
// it.
struct Run {
  std::span<Cell> cells;
  const OpenFile* file = nullptr;

  // These hold for the decoder's whole batch, so they are on the safe side for any part of it.
  bool plain = false;  // Only puts without tags, each in another column.
  hfile::TimeRange times;
};

}  // namespace hbulk::snapshot
