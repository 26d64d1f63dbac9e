#include "phoenix/cell_encoder.h"

#include <algorithm>

#include "phoenix/array.h"

namespace hbulk::phoenix {
namespace {

StoredColumn StoredColumnOf(const Table& table, const Column& column) {
  return {column.family, table.single_cell ? "1" : column.qualifier};
}

}  // namespace

Action ActionOnNull(const Table& table, const Column& column) {
  // An absent cell would read as the DEFAULT.
  if (!column.default_sql.empty()) return Action::kPut;
  if (table.immutable) return Action::kNothing;
  return table.store_nulls ? Action::kPut : Action::kDeleteColumn;
}

std::vector<StoredColumn> StoredColumnsOf(const Table& table) {
  std::vector<StoredColumn> stored = {{table.EmptyFamily(), table.EmptyQualifier()}};
  for (const Column& column : table.columns) {
    if (!column.InKey()) stored.push_back(StoredColumnOf(table, column));
  }
  std::ranges::sort(stored);
  stored.erase(std::ranges::unique(stored).begin(), stored.end());
  return stored;
}

size_t StoredPlaceOf(const Table& table, const Column& column,
                     std::span<const StoredColumn> stored) {
  return std::ranges::lower_bound(stored, StoredColumnOf(table, column)) - stored.begin();
}

size_t EmptyCellPlaceOf(const Table& table, std::span<const StoredColumn> stored) {
  const StoredColumn empty{table.EmptyFamily(), table.EmptyQualifier()};
  return std::ranges::lower_bound(stored, empty) - stored.begin();
}

CellEncoder::CellEncoder(const Table& target, const Table& data)
    : columns_(StoredColumnsOf(target)),
      cells_(columns_.size()),
      empty_cell_(EmptyCellPlaceOf(target, columns_)),
      single_cells_(target.single_cell ? columns_.size() : 0),
      absent_is_null_(&target != &data && data.single_cell) {
  for (size_t i = 0; i < target.columns.size(); ++i) {
    const Column& column = target.columns[i];
    if (column.InKey()) continue;
    const size_t source = &target == &data ? i : DataColumnOf(column, data).value();
    const Action on_null = ActionOnNull(data, data.columns[source]);
    const size_t place = StoredPlaceOf(target, column, columns_);
    if (target.single_cell) {
      single_cells_[place].sources.push_back({source, on_null, SlotOf(target, column)});
    } else {
      sources_.push_back({source, on_null, place});
    }
  }
  for (SingleCell& cell : single_cells_) std::ranges::sort(cell.sources, {}, &Source::place);
}

void CellEncoder::Encode(const Row& row, PaddedView empty_value) {
  for (const Source& source : sources_) {
    const PaddedView value = row[source.column];
    const Action if_empty = row.Has(source.column) ? source.on_null : Action::kNothing;
    cells_[source.place] = {value.empty() ? if_empty : Action::kPut, value};
  }
  for (size_t i = 0; i < single_cells_.size(); ++i) {
    if (i == empty_cell_) continue;
    EncodeSingleCell(row, single_cells_[i]);
    cells_[i] = {Action::kPut, single_cells_[i].value.view()};
  }
  cells_[empty_cell_] = {Action::kPut, empty_value};
}

void CellEncoder::EncodeSingleCell(const Row& row, SingleCell& cell) {
  cell.value.Assign(std::string_view("x"));
  offsets_.assign(1, 0);
  for (const Source& source : cell.sources) {
    const auto offset = static_cast<int32_t>(cell.value.size());
    const PaddedView value = row[source.column];
    // Phoenix's own index rows have NULL even for an absent column with a DEFAULT, and so give
    // another answer than the table. Ours do not.
    const bool null_is_stored = source.on_null == Action::kPut;
    const bool present =
        !value.empty() || (null_is_stored ? row.Has(source.column) : absent_is_null_);
    offsets_.resize(source.place, -offset);
    offsets_.push_back(present ? offset : -offset);
    cell.value.Append(value);
  }
  AppendSingleCellEnd(0, offsets_, cell.value);
}

}  // namespace hbulk::phoenix
