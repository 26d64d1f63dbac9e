#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "expr/expression.h"
#include "output/value_type.h"

namespace hbulk::output {

struct ColumnSpec {
  std::string name;
  std::string family;  // Empty for the row key, and with an expression.
  std::string qualifier;
  ValueType type = ValueType::kUndeclared;
  std::optional<expr::Expression> expression;

  // The rest are for Parquet and Arrow.
  bool nullable = true;
  bool is_list = false;  // Then `type` is that of its elements.
  struct {
    std::string format;  // As in the C Data Interface.
    size_t width = 0;
  } arrow;  // For kVerbatim.
};

// A list's value is its elements, each: i32 size, or -1 for NULL | bytes.
inline void AppendListElement(std::optional<PaddedView> element, Buffer& list) {
  list.AppendBig(element ? static_cast<int32_t>(element->size()) : -1);
  if (element) list.Append(*element);
}

// The columns of a row-shaped format.
struct RowShape {
  std::vector<ColumnSpec> columns;  // In their order there. Any row key is the first.
  std::vector<ColumnSpec> hidden;   // Read only for expressions. They are numbered after the rest.
  std::vector<size_t> inputs;       // The column in each slot of the expressions.
  bool keys_only = false;           // Cells only show which rows exist.
};

// A value or none for each row of a batch, laid out as Arrow's binary arrays are. Keeps its memory
// when cleared.
class Column {
 public:
  Column() { Clear(); }

  size_t rows() const { return offsets_.size() / sizeof(int32_t) - 1; }
  size_t absent() const { return absent_; }

  bool Has(size_t row) const {
    return row / 8 >= validity_.size() || (validity_[row / 8] >> row % 8 & 1) != 0;
  }

  // Empty if absent.
  PaddedView operator[](size_t row) const {
    const int32_t* bounds = offsets() + row;
    return {values_.view().data() + bounds[0], static_cast<size_t>(bounds[1] - bounds[0])};
  }

  void Add(PaddedView value) {
    values_.Append(value);
    EndValue();
  }

  // The same in two steps: append to values(), then end the value.
  Buffer& values() { return values_; }
  void EndValue() {
    StoreLittle(offsets_.Extend(sizeof(int32_t)), static_cast<int32_t>(values_.size()));
  }

  // Adds absent values until there are that many rows.
  void PadTo(size_t count) {
    if (count > rows()) validity_.resize((count + 7) / 8, 0xFF);
    for (size_t row = rows(); row < count; ++row, ++absent_) {
      validity_[row / 8] &= static_cast<uint8_t>(~(1U << row % 8));
      EndValue();
    }
  }

  void Clear() {
    values_.Clear();
    offsets_.Clear();
    validity_.clear();
    absent_ = 0;
    EndValue();
  }

  size_t capacity() const { return values_.capacity(); }

  // Arrow's three buffers. The bitmap is null if no value is absent.
  const uint8_t* Validity() {
    if (absent_ == 0) return nullptr;
    validity_.resize((rows() + 7) / 8, 0xFF);
    return validity_.data();
  }
  const int32_t* offsets() const {
    return reinterpret_cast<const int32_t*>(offsets_.view().data());
  }
  PaddedView bytes() const { return values_.view(); }

 private:
  Buffer values_;
  Buffer offsets_;
  std::vector<uint8_t> validity_;  // Reaches only as far as the last absent value.
  size_t absent_ = 0;
};

}  // namespace hbulk::output
