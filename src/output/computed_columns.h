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

  // Whether enough rows wait to be worth an Extend().
  bool IsDue(std::span<const Column> columns) const {
    return !empty() && columns[0].rows() - RowsDone(columns) >= rows_at_once_;
  }

  // Catches up with the column of row keys. `columns` has one for each of the shape's, hidden ones
  // included. Returns how many bytes it added.
  Result<size_t> Extend(std::span<Column> columns);

 private:
  size_t RowsDone(std::span<const Column> columns) const {
    return columns[evaluators_[0].first].rows();
  }

  const RowShape& shape_;
  std::vector<std::pair<size_t, expr::Evaluator>> evaluators_;  // With the index of each column.
  std::vector<expr::Values> inputs_;
  size_t rows_at_once_ = 1;  // Grows while results are small.
};

}  // namespace hbulk::output
