#include "output/computed_columns.h"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>

#include "base/escape.h"

namespace hbulk::output {
namespace {

using expr::State;

constexpr size_t kMaxRowsAtOnce = 256;
constexpr size_t kBytesAtOnce = 256 * kKiB;

void AppendValue(Buffer& out, const expr::Values& values, size_t row, ValueType type) {
  switch (type) {
    case ValueType::kBoolean:
      return out.AppendBig(static_cast<int8_t>(values.integers[row]));
    case ValueType::kInt:
      return out.AppendBig(static_cast<int32_t>(values.integers[row]));
    case ValueType::kLong:
      return out.AppendBig(values.integers[row]);
    case ValueType::kDouble:
      return out.AppendBig(std::bit_cast<uint64_t>(values.doubles[row]));
    default:
      return out.Append(values.bytes[row]);
  }
}

}  // namespace

ValueType ValueTypeOf(expr::Type type) {
  using enum ValueType;
  return std::array{kBoolean, kInt, kLong, kDouble, kString, kBinary}.at(std::to_underlying(type));
}

ComputedColumns::ComputedColumns(const RowShape& shape)
    : shape_(shape), inputs_(shape.inputs.size()) {
  for (const auto& [index, spec] : std::views::enumerate(shape.columns)) {
    if (spec.expression) evaluators_.emplace_back(index, expr::Evaluator(*spec.expression));
  }
}

Result<size_t> ComputedColumns::Extend(std::span<Column> columns) {
  if (empty()) return 0;
  const size_t first = RowsDone(columns);
  const size_t count = columns[0].rows() - first;
  for (auto&& [input, index] : std::views::zip(inputs_, shape_.inputs)) {
    Column& column = columns[index];
    column.PadTo(first + count);
    input.states.resize(count);
    input.bytes.resize(count);
    for (size_t row = 0; row < count; ++row) {
      input.states[row] = column.Has(first + row) ? State::kValue : State::kNull;
      input.bytes[row] = column[first + row];
    }
  }

  size_t added = 0;
  for (auto& [index, evaluator] : evaluators_) {
    const ColumnSpec& spec = shape_.columns[index];
    const expr::Values& values = evaluator.Evaluate(inputs_, count);
    Column& column = columns[index];
    const size_t before = column.bytes().size();
    for (size_t row = 0; row < count; ++row) {
      if (values.states[row] == State::kValue) {
        AppendValue(column.values(), values, row, spec.type);
        column.EndValue();
      } else if (values.states[row] == State::kNull) {
        column.PadTo(first + row + 1);
      } else {
        return Fail(ErrorCode::kBadInput, "row {}, column {}: {}", Quoted(columns[0][first + row]),
                    Quoted(spec.name), evaluator.WhyFailed(row))
            .Advise("Leave such rows out with --where, or give them a value with CASE.");
      }
    }
    added += column.bytes().size() - before;
  }
  rows_at_once_ = std::clamp<size_t>(count * kBytesAtOnce / (added + 1), 1,
                                     std::min(2 * rows_at_once_, kMaxRowsAtOnce));
  return added;
}

}  // namespace hbulk::output
