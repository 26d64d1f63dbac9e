#pragma once

#include <string_view>

#include "base/buffer.h"
#include "output/column.h"

namespace hbulk::output {

struct TextStyle {
  enum class Syntax { kCsv, kJson };

  Syntax syntax = Syntax::kCsv;
  bool terminal = false;         // Leave no control character as it is.
  bool escape_formulas = false;  // In CSV, keep a spreadsheet from running text.
};

struct CsvStyle {
  bool always_quoted = false;
  bool escape_formulas = false;  // Put an apostrophe before text that a spreadsheet would run.
};

void AppendCsvField(Buffer& out, PaddedView text, CsvStyle style);

// Writes values as CSV fields or as JSON values. Not thread-safe.
class FieldWriter {
 public:
  explicit FieldWriter(TextStyle style) : style_(style) {}

  // Whether every value is its own CSV field, or the inside of its own JSON string.
  bool IsPlain(const Column& column, ValueType type) const;

  // The value must have passed CheckValue().
  void Append(Buffer& out, PaddedView value, ValueType type);

 private:
  static void AppendJson(Buffer& out, PaddedView text);

  TextStyle style_;
  Buffer text_;
};

}  // namespace hbulk::output
