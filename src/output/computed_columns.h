#pragma once

#include <span>
#include <utility>
#include <vector>

#include "expr/expression.h"
#include "output/column.h"

namespace hbulk::output {

// How a result of that type is held in a Column.
ValueType ValueTypeOf(expr::Type type);

// Fills the columns of a shape that have an expression. Not thread-safe.
class ComputedColumns {
 public:
  // `shape` must outlive this object.
  explicit ComputedColumns(const RowShape& shape);

  bool empty() const { return evaluators_.empty(); }

  // Catches up with the column of row keys. `columns` has one for each of the shape's, hidden ones
  // included. Returns how many bytes it added.
  Result<size_t> Extend(std::span<Column> columns);

 private:
  const RowShape& shape_;
  std::vector<std::pair<size_t, expr::Evaluator>> evaluators_;  // With the index of each column.
  std::vector<expr::Values> inputs_;
};

}  // namespace hbulk::output
