#pragma once

#include <span>

#include "base/cell.h"

namespace hbulk::hfile {

struct Block;
class Reader;

// Consecutive cells just as they were decoded, and their block. Valid as long as they are.
struct BlockPart {
  std::span<const Cell> cells;
  const Reader* file = nullptr;
  const Block* block = nullptr;
  size_t cells_before = 0;  // In the block.
  bool is_last = false;
};

}  // namespace hbulk::hfile
