// Arrays of fixed-width elements are just those. The others, and single-cell rows, are
//
//   elements | an offset for each | i32 where the offsets start | i32 count | u8 version
//
// A negative count means i32 offsets, not i16. In an array (version 1) each element ends in 00, a
// run of NULLs is 00 and its length, 00 00 follows the last, and short offsets are less 32767. In
// a single-cell row (version 3) nothing comes between elements, and a negated offset means absent.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "phoenix/type.h"

namespace hbulk::phoenix {

// The elements of an array's value, or the slots of a single-cell row.
class ArrayView {
 public:
  ArrayView(const Type& type, PaddedView value);
  static ArrayView OfSingleCell(PaddedView value);

  // If not, it has no elements.
  bool ok() const { return ok_; }
  size_t size() const { return size_; }

  // A value of the element type.
  PaddedView operator[](size_t index) const;

  // For a single-cell row, and any index.
  bool IsAbsent(size_t index) const { return index >= size_ || Offset(index) < 0; }

 private:
  ArrayView() = default;

  bool ParseOffsets();
  int64_t Offset(size_t index) const;
  size_t Start(size_t index) const;

  PaddedView value_;
  size_t width_ = 0;
  size_t size_ = 0;
  size_t offsets_at_ = 0;
  bool wide_ = false;
  uint8_t version_ = 0;
  bool ok_ = false;
};

// Keep one for each thread: it reuses its memory.
class ArrayBuilder {
 public:
  void Clear() {
    elements_.Clear();
    ends_.clear();
  }

  // Append an element's value here, or nothing for NULL, then call EndElement().
  Buffer& element() { return elements_; }
  void EndElement() { ends_.push_back(elements_.size()); }

  // Among fixed-width elements, NULL becomes zero or blanks, as in Phoenix. No elements are NULL.
  Misfit AppendValue(const Type& type, Buffer& out);

 private:
  Buffer elements_;
  std::vector<size_t> ends_;
  std::vector<int32_t> offsets_;
};

// Ends a single-cell row that began at `start` of `out`.
void AppendSingleCellEnd(size_t start, std::span<const int32_t> offsets, Buffer& out);

inline void InvertBytes(char* bytes, size_t count) {
  for (size_t i = 0; i < count; ++i) bytes[i] = static_cast<char>(~bytes[i]);
}

// Turns an array of variable-width elements, from `start` to the end, to its DESC form or back.
void InvertArray(const Type& type, bool invert_separators, size_t start, Buffer& bytes);

}  // namespace hbulk::phoenix
