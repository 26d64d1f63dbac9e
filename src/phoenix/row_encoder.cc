#include "phoenix/row_encoder.h"

#include "base/cell.h"
#include "phoenix/value.h"

namespace hbulk::phoenix {
namespace {

constexpr char kEmptyValue[kPadding + 1] = "x";

}  // namespace

RowEncoder::RowEncoder(const Table& table, int64_t now)
    : table_(table), now_(now), key_codec_(table), cells_(table, table), timestamp_(now) {
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    if (column.constant) constant_.push_back(i);
    if (!column.nullable && !column.InKey()) required_.push_back(i);
    if (column.row_timestamp) row_timestamp_ = i;
    const Type& type = column.type;
    const bool padded = type.IsFixed() && (type.IsString() || type.IsBinary());
    if (padded && !column.InKey() && ActionOnNull(table, column) == Action::kPut) {
      padded_nulls_.emplace_back(i, std::string(type.width, type.IsString() ? ' ' : '\0'));
    }
  }
}

RowFault RowEncoder::SetTimestamp(size_t column, Row& row) {
  const Type& type = table_.columns[column].type;
  if (!row.Has(column)) {
    const Misfit why =
        row.Build(column, [&](Buffer& out) { return AppendInstant(type, {now_}, out); });
    if (why != nullptr) return {why, column};
  }
  timestamp_ = row[column].empty() ? -1 : ToInteger(type, row[column]);
  if (timestamp_ >= 0 && timestamp_ != kLatestTimestamp) return {};
  return {"is NULL or out of range, and is the ROW_TIMESTAMP", column};
}

RowFault RowEncoder::Encode(Row& row) {
  for (const size_t i : constant_) {
    const PaddedView constant = table_.columns[i].constant->view();
    if (row.Has(i) && !Equal(row[i], constant)) return {"is not what the view's WHERE asks for", i};
    row.Set(i, constant);
  }
  for (const size_t i : required_) {
    if (row[i].empty() && (row.Has(i) || table_.columns[i].default_sql.empty())) {
      return {"is NULL, but the column is NOT NULL", i};
    }
  }
  for (const auto& [i, padding] : padded_nulls_) {
    if (row.Has(i) && row[i].empty()) row.Set(i, padding.view());
  }
  if (row_timestamp_) {
    if (const RowFault fault = SetTimestamp(*row_timestamp_, row)) return fault;
  }
  if (const RowFault fault = key_codec_.Encode(row, key_)) return fault;
  cells_.Encode(row, {kEmptyValue, 1});
  return {};
}

}  // namespace hbulk::phoenix
