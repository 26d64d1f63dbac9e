#pragma once

#include <span>
#include <string>
#include <vector>

#include "phoenix/row.h"
#include "phoenix/table.h"

namespace hbulk::phoenix {

struct StoredColumn {
  std::string family;
  std::string qualifier;

  auto operator<=>(const StoredColumn&) const = default;
};

// What a write does to one stored column.
enum class Action : uint8_t { kNothing, kPut, kDeleteColumn };

// For an explicit NULL.
Action ActionOnNull(const Table& table, const Column& column);

struct StoredCell {
  Action action = Action::kNothing;
  PaddedView value;
};

// Every cell that a row of a table or index can have, the empty one too, in HBase's order.
std::vector<StoredColumn> StoredColumnsOf(const Table& table);

// Where in those the column's cell is; in single-cell storage, its family's.
size_t StoredPlaceOf(const Table& table, const Column& column,
                     std::span<const StoredColumn> stored);
size_t EmptyCellPlaceOf(const Table& table, std::span<const StoredColumn> stored);

// The slot of a column in its family's single cell.
inline size_t SlotOf(const Table& table, const Column& column) {
  return table.QualifierNumber(column) - kFirstQualifier + 1;
}

// The part that RowEncoder and IndexEncoder share: the cells of `target`, which is `data` or one
// of its indexes, from a row of `data`.
class CellEncoder {
 public:
  CellEncoder(const Table& target, const Table& data);

  void Encode(const Row& row, PaddedView empty_value);

  const std::vector<StoredColumn>& columns() const { return columns_; }
  std::span<const StoredCell> cells() const { return cells_; }
  size_t empty_cell() const { return empty_cell_; }

 private:
  struct Source {
    size_t column = 0;
    Action on_null = Action::kNothing;
    size_t place = 0;  // In `cells_`, or in a single cell.
  };
  struct SingleCell {
    std::vector<Source> sources;  // By slot.
    Buffer value;
  };

  void EncodeSingleCell(const Row& row, SingleCell& cell);

  std::vector<StoredColumn> columns_;
  std::vector<StoredCell> cells_;
  size_t empty_cell_;
  std::vector<Source> sources_;
  std::vector<SingleCell> single_cells_;  // Empty, or one for each of `cells_`.
  std::vector<int32_t> offsets_;
  bool absent_is_null_;
};

}  // namespace hbulk::phoenix
