#include "output/row_encoder.h"

#include "base/escape.h"
#include "output/text.h"

namespace hbulk::output {
namespace {

constexpr std::string_view kUnforeseen = "the columns are not those found before";

}  // namespace

Failure Unforeseen() { return Fail(ErrorCode::kBadInput, "{}", kUnforeseen); }
bool IsUnforeseen(const Error& error) { return error.message == kUnforeseen; }

RowEncoder::RowEncoder(const RowShape& shape, size_t batch_size)
    : shape_(shape),
      batch_size_(batch_size),
      computed_(shape),
      columns_(shape.columns.size() + shape.hidden.size()) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (SpecOf(i).family.empty()) continue;
    finder_.Add(SpecOf(i).family, SpecOf(i).qualifier);
    stored_.push_back(i);
  }
}

const ColumnSpec& RowEncoder::SpecOf(size_t index) const {
  return index < specs().size() ? specs()[index] : shape_.hidden[index - specs().size()];
}

// Expressions are computed as rows arrive, so that their results count towards the batch's size.
Status RowEncoder::EndRow(Buffer& out) {
  if (computed_.IsDue(columns_)) size_ += TRY(computed_.Extend(columns_));
  return size_ >= batch_size_ ? Flush(out) : Status();
}

Status RowEncoder::Append(std::span<const Cell> cells, Buffer& out) {
  Column& keys = columns_[0];
  size_t rows = keys.rows();
  const bool continues = rows > 0 && !cells.empty() && Equal(cells[0].row, keys[rows - 1]);
  const char* row = continues ? cells[0].row.data() : nullptr;
  for (const Cell& cell : cells) {
    if (cell.row.data() != row) {
      if (size_ >= batch_size_ || !computed_.empty()) TRY(EndRow(out));
      row = cell.row.data();
      keys.Add(cell.row);
      rows = keys.rows();
      size_ += cell.row.size() + columns_.size() * sizeof(int32_t);
    }
    const std::optional<size_t> found = finder_.Find(cell);
    if (!found) [[unlikely]] {
      if (shape_.keys_only) continue;
      return Unforeseen();
    }
    Column& column = columns_[stored_[*found]];
    if (column.rows() + 1 != rows) [[unlikely]] {
      if (column.rows() == rows) {
        return Fail(ErrorCode::kUnsupported, "row {} has more than one value in column {}",
                    Quoted(cell.row), Quoted(SpecOf(stored_[*found]).name))
            .Advise("Pass --format cells to see them all.");
      }
      column.PadTo(rows - 1);
    }
    column.Add(cell.value);
    size_ += cell.value.size();
  }
  return {};
}

Status RowEncoder::CheckValues(size_t index) const {
  const Column& column = columns_[index];
  const ValueType type = specs()[index].type;
  if (type == ValueType::kUndeclared || type == ValueType::kBinary) return {};
  if (type == ValueType::kVerbatim || specs()[index].is_list) return {};
  if (type == ValueType::kString && IsAsciiText(column.bytes())) return {};
  const size_t width = WidthOf(type);
  for (size_t row = 0; row < column.rows(); ++row) {
    if ((width > 0 && column[row].size() == width) || !column.Has(row)) continue;
    if (const Status fits = CheckValue(type, column[row]); !fits) {
      return Failure(fits.error())
          .At("row {}, column {}", Quoted(columns_[0][row]), Quoted(specs()[index].name))
          .Advise("{}", specs()[index].expression ? "Put the expression in CAST(... AS BINARY)."
                                                  : "Give the column another --type, or none.");
    }
  }
  return {};
}

Status RowEncoder::Flush(Buffer& out) {
  const size_t rows = columns_[0].rows();
  if (rows == 0) return {};
  TRY(computed_.Extend(columns_));
  for (size_t i = 0; i < specs().size(); ++i) {
    columns_[i].PadTo(rows);
    TRY(CheckValues(i));
  }
  TRY(Encode(std::span(columns_).first(specs().size()), out));
  LimitCapacity(columns_, batch_size_);
  for (Column& column : columns_) column.Clear();
  size_ = 0;
  return {};
}

void LimitCapacity(std::span<Column> columns, size_t batch_size) {
  size_t capacity = 0;
  for (const Column& column : columns) capacity += column.capacity();
  // Buffers grow by doubling, so twice the size is usual.
  if (capacity <= 3 * batch_size) return;
  for (Column& column : columns) column = Column();
}

}  // namespace hbulk::output
