#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/buffer.h"
#include "phoenix/type.h"

namespace hbulk::phoenix {

// A value for each of a table's columns, in their order. A column may also be absent: left out of
// an UPSERT, or without a cell. Keep one for each thread: it reuses its memory.
class Row {
 public:
  explicit Row(size_t columns) : places_(columns) { bytes_.Room(1); }

  // Makes every column absent.
  void Clear() {
    bytes_.Clear();
    std::ranges::fill(places_, Place());
  }

  size_t size() const { return places_.size(); }
  bool Has(size_t column) const { return places_[column].start != 0; }

  // Empty if NULL or absent. Valid until the row changes.
  PaddedView operator[](size_t column) const {
    const Place place = places_[column];
    return {bytes_.view().data() + place.start - (place.start != 0 ? 1 : 0), place.size};
  }

  // Copies `value`, which must lie outside this row.
  void Set(size_t column, PaddedView value) {
    places_[column] = {bytes_.size() + 1, value.size()};
    bytes_.Append(value);
  }
  void Unset(size_t column) { places_[column] = {}; }

  // Sets a column with no copy: row.Build(i, [&](Buffer& out) { return text.Parse(..., out); })
  template <typename Append>
  Misfit Build(size_t column, Append append) {
    const size_t start = bytes_.size();
    const Misfit why = append(bytes_);
    places_[column] = {start + 1, bytes_.size() - start};
    return why;
  }

 private:
  struct Place {
    size_t start = 0;  // Plus one, or zero if absent.
    size_t size = 0;
  };

  Buffer bytes_;
  std::vector<Place> places_;
};

// What is wrong with a row, if anything.
struct [[nodiscard]] RowFault {
  Misfit why = nullptr;
  size_t column = 0;  // In the data table's columns.

  explicit operator bool() const { return why != nullptr; }
};

}  // namespace hbulk::phoenix
