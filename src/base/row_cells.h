#pragma once

#include <array>
#include <span>
#include <utility>

#include "base/cell.h"
#include "base/status.h"

namespace hbulk {

// Regroups cells for those who take a row at a time. Cells are in one row if they share its view.
class RowCells {
 public:
  // Calls `Status take(PaddedView row, std::span<const RowCell>)`, more than once for a long row.
  template <typename Take>
  Status ForEach(std::span<const Cell> cells, Take take) {
    size_t count = 0;
    for (size_t i = 0; i < cells.size(); ++i) {
      row_[count++] = cells[i];
      if (count == row_.size() || i + 1 == cells.size() ||
          cells[i + 1].row.data() != cells[i].row.data()) {
        TRY(take(cells[i].row, std::span<const RowCell>(row_).first(std::exchange(count, 0))));
      }
    }
    return {};
  }

 private:
  std::array<RowCell, 64> row_;
};

}  // namespace hbulk
