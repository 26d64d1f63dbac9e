// Values from one column's type to another's, for copies between tables.
#pragma once

#include "phoenix/text.h"

namespace hbulk::phoenix {

// Strings convert to and from everything, as text, but to and from binaries as their bytes.
// Numbers convert among themselves, and so do instants and binaries. Whole numbers and instants
// do, as epoch milliseconds, and booleans become numbers. Arrays convert if their elements do.
bool CanConvert(const Type& from, const Type& to);

// Keep one for each thread: it reuses its memory.
class Converter {
 public:
  explicit Converter(TextOptions options = {}) : text_(std::move(options)) {}

  // Appends `value`, which has passed CheckStored(), as a `to`. Needs CanConvert(). As with UPSERT,
  // a declared scale and a DATE drop digits, and a float rounds. Any other loss is a misfit.
  Misfit Convert(const Type& from, PaddedView value, const Type& to, Buffer& out);

 private:
  Misfit ConvertScalar(const Type& from, PaddedView value, const Type& to, Buffer& out);
  Misfit ThroughText(const Type& from, PaddedView value, const Type& to, Buffer& out);

  TextCodec text_;
  ArrayBuilder array_;
  Buffer scratch_;
};

}  // namespace hbulk::phoenix
