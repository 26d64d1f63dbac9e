#pragma once

#include <span>
#include <vector>

#include "output/column.h"
#include "output/column_finder.h"
#include "output/computed_columns.h"
#include "output/format.h"

namespace hbulk::output {

// Columns may be guessed from a sample. This is the error for data that proves the guess wrong.
Failure Unforeseen();
bool IsUnforeseen(const Error& error);

// What row-shaped formats share: turns cells into batches of columns, and checks their types.
class RowEncoder : public Encoder {
 public:
  // `shape` must outlive this object. A batch ends with the first row that takes it past
  // `batch_size` bytes.
  RowEncoder(const RowShape& shape, size_t batch_size);

  Status Append(std::span<const Cell> cells, Buffer& out) final;
  Status Flush(Buffer& out) final;

  // In place of Append(), a caller may add a value or none to every column, and then end the row.
  // `size` is about how many bytes that took.
  std::span<Column> columns() { return columns_; }
  Status EndFilledRow(size_t size, Buffer& out) {
    size_ += size;
    return size_ >= batch_size_ ? Flush(out) : Status();
  }

 protected:
  // Takes one column for each of specs(). They have the same number of rows, and at least one.
  virtual Status Encode(std::span<Column> columns, Buffer& out) = 0;

  std::span<const ColumnSpec> specs() const { return shape_.columns; }

 private:
  const ColumnSpec& SpecOf(size_t index) const;
  Status EndRow(Buffer& out);
  Status CheckValues(size_t index) const;

  const RowShape& shape_;
  size_t batch_size_;
  ColumnFinder finder_;
  std::vector<size_t> stored_;  // The column for each of the finder's numbers.
  ComputedColumns computed_;
  std::vector<Column> columns_;
  size_t size_ = 0;
};

class RowFormat : public Format {
 public:
  virtual std::unique_ptr<RowEncoder> MakeRowEncoder() const = 0;
  std::unique_ptr<Encoder> MakeEncoder() const final { return MakeRowEncoder(); }
};

// Frees the columns' memory if it is far more than one batch needs, as when large values have
// moved from one column to another.
void LimitCapacity(std::span<Column> columns, size_t batch_size);

}  // namespace hbulk::output
