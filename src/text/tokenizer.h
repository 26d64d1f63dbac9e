#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "text/dialect.h"

namespace hbulk {

inline constexpr size_t kMaxFields = 50'000;

struct Field {
  PaddedView value;
  bool bare;  // Written with no quote or escape, so it may spell NULL.
};

struct Record {
  // With a fault, the record stops at the end of the line on which the quote opened, and has no
  // fields. So one stray quote costs one line, not all up to the next quote.
  enum class Fault : uint8_t { kNone, kUnclosedQuote, kTextAfterQuote };

  PaddedView text;                // Without its line end.
  std::span<const Field> fields;  // At most kMaxFields + 1.
  uint64_t line = 0;              // How many lines of the text lie before it.
  Fault fault = Fault::kNone;
};

// Splits delimited text into records, as RFC 4180 says. LF, CRLF and CR end a line, and empty
// lines are skipped. Not thread-safe.
class Tokenizer {
 public:
  // A quote still open `max_record_size` bytes into its record counts as unclosed.
  explicit Tokenizer(size_t max_record_size);

  // `text` must start a record, and be under 4 GiB. Unless it is `complete`, more may follow, and
  // a last record that this could change is held back.
  void Start(const Dialect& dialect, PaddedView text, bool complete);

  // False when no record is left. The list of fields is valid until the next call, and their values
  // until the next Start().
  bool Next(Record& record);

  // The bytes of the records returned, and of empty lines passed.
  size_t consumed() const { return position_; }

  // What consumed() would be after all records of an incomplete `text`.
  size_t WholeRecordsSize(const Dialect& dialect, PaddedView text);

 private:
  static constexpr size_t kIncomplete = SIZE_MAX;

  // The position of the next byte that may be special, or the text's size.
  size_t NextMark() {
    if (next_mark_ == marks_end_) [[unlikely]] {
      FindMoreMarks();
    }
    return *next_mark_++;
  }
  void FindMoreMarks();
  void SkipMarks(size_t from, size_t count);
  void Seek(size_t position);

  bool IsDelimiter(size_t at) const;
  bool IsLineEnd(size_t at) const { return text_.data()[at] == '\n' || text_.data()[at] == '\r'; }
  size_t EscapedSize(size_t at) const;
  size_t AfterLineEnd(size_t at) const;

  // Each reads the field at `start`, and returns where it ends or kIncomplete.
  size_t ReadUnquoted(size_t start, size_t mark, Field& field);
  size_t ReadQuoted(size_t start, Field& field, Record& record);
  size_t SkipFaultyLine(size_t quote, size_t reached, Record& record);

  size_t max_record_size_;
  const Dialect* dialect_ = nullptr;
  PaddedView text_;
  bool complete_ = false;
  size_t position_ = 0;
  uint64_t line_ = 0;
  bool multiline_ = false;  // The record being read holds a line end.

  std::vector<uint32_t> marks_;
  const uint32_t* next_mark_ = nullptr;
  const uint32_t* marks_end_ = nullptr;
  size_t searched_ = 0;

  std::vector<Field> fields_;
  Buffer unescaped_;
};

}  // namespace hbulk
