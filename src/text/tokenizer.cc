#include "text/tokenizer.h"

#include <algorithm>

#include "text/byte_search.h"

namespace hbulk {
namespace {

constexpr size_t kSearchSize = 4 * kKiB;

// A field's value: a view of the text until an escape makes a copy necessary.
class FieldValue {
 public:
  FieldValue(PaddedView text, size_t start, Buffer& copies)
      : text_(text), start_(start), copies_(copies), copy_start_(copies.size()) {}

  void Drop(size_t at) {
    copies_.Append(PaddedView(text_.data() + start_, at - start_));
    start_ = at + 1;
    copied_ = true;
  }

  PaddedView EndAt(size_t end) {
    if (!copied_) return {text_.data() + start_, end - start_};
    Drop(end);
    return copies_.view().Skip(copy_start_);
  }

  bool copied() const { return copied_; }

 private:
  PaddedView text_;
  size_t start_;
  Buffer& copies_;
  size_t copy_start_;
  bool copied_ = false;
};

}  // namespace

Tokenizer::Tokenizer(size_t max_record_size)
    : max_record_size_(max_record_size), marks_(kSearchSize + kPadding), fields_(16) {}

void Tokenizer::Start(const Dialect& dialect, PaddedView text, bool complete) {
  dialect_ = &dialect;
  text_ = text;
  complete_ = complete;
  position_ = 0;
  line_ = 0;
  Seek(0);
  // Fields view this, so it must not move.
  unescaped_.Clear();
  unescaped_.Room(text.size());
}

void Tokenizer::Seek(size_t position) {
  searched_ = position;
  next_mark_ = marks_end_;
}

void Tokenizer::FindMoreMarks() {
  const std::array bytes = {dialect_->delimiter[0], dialect_->quote.value_or('\n'),
                            dialect_->escape.value_or('\n')};
  size_t count = 0;
  while (count == 0 && searched_ < text_.size()) {
    const PaddedView part = text_.Skip(searched_).First(kSearchSize);
    count = FindMarks(part, bytes, static_cast<uint32_t>(searched_), marks_.data());
    searched_ += part.size();
  }
  if (count == 0) marks_[count++] = static_cast<uint32_t>(text_.size());
  next_mark_ = marks_.data();
  marks_end_ = next_mark_ + count;
}

// Passes the marks among `count` bytes that have been dealt with.
void Tokenizer::SkipMarks(size_t from, size_t count) {
  while (NextMark() < from + count) {
  }
  --next_mark_;
}

bool Tokenizer::IsDelimiter(size_t at) const {
  const std::string& delimiter = dialect_->delimiter;
  return text_.data()[at] == delimiter[0] &&
         (delimiter.size() == 1 || text_.Skip(at).starts_with(delimiter));
}

// How many bytes an escape at `at` makes ordinary.
size_t Tokenizer::EscapedSize(size_t at) const {
  if (text_[at] != dialect_->escape || at + 1 == text_.size()) return 0;
  ++at;
  if (IsDelimiter(at)) return dialect_->delimiter.size();
  if (IsLineEnd(at)) return text_.Skip(at).starts_with("\r\n") ? 2 : 1;
  return text_[at] == dialect_->escape || text_[at] == dialect_->quote ? 1 : 0;
}

size_t Tokenizer::AfterLineEnd(size_t at) const {
  if (at < text_.size() && text_[at] == '\n') return at + 1;
  if (at + 1 >= text_.size()) return complete_ ? text_.size() : kIncomplete;
  return text_[at + 1] == '\n' ? at + 2 : at + 1;
}

size_t Tokenizer::ReadUnquoted(size_t start, size_t mark, Field& field) {
  FieldValue value(text_, start, unescaped_);
  for (; mark < text_.size() && !IsDelimiter(mark) && !IsLineEnd(mark); mark = NextMark()) {
    if (const size_t escaped = EscapedSize(mark); escaped > 0) {
      value.Drop(mark);
      multiline_ |= IsLineEnd(mark + 1);
      SkipMarks(mark + 1, escaped);
    }
  }
  field = {value.EndAt(mark), !value.copied()};
  return mark;
}

size_t Tokenizer::ReadQuoted(size_t start, Field& field, Record& record) {
  const char quote = text_[start];
  FieldValue value(text_, start + 1, unescaped_);
  while (true) {
    const size_t mark = NextMark();
    if (mark - position_ > max_record_size_) return SkipFaultyLine(start, mark, record);
    if (mark == text_.size()) return complete_ ? SkipFaultyLine(start, mark, record) : kIncomplete;
    if (text_[mark] != quote) {
      if (const size_t escaped = EscapedSize(mark); escaped > 0) {
        value.Drop(mark);
        SkipMarks(mark + 1, escaped);
      }
      multiline_ |= IsLineEnd(mark) || IsLineEnd(mark + 1);
      continue;
    }
    const size_t end = mark + 1;
    if (!complete_ && text_.size() - end < dialect_->delimiter.size() &&
        text_.Skip(end).find_first_of("\r\n") == std::string_view::npos) {
      return kIncomplete;
    }
    const bool closes = end == text_.size() || IsDelimiter(end) || IsLineEnd(end);
    if (!closes && text_[end] != quote) return SkipFaultyLine(start, end, record);
    NextMark();
    if (closes) {
      field = {value.EndAt(mark), false};
      return end;
    }
    value.Drop(mark);
  }
}

size_t Tokenizer::SkipFaultyLine(size_t quote, size_t reached, Record& record) {
  const size_t end = std::min(text_.find_first_of("\r\n", quote), text_.size());
  const bool closed_on_line = reached < end && text_[reached - 1] == text_[quote];
  record.fault = closed_on_line ? Record::Fault::kTextAfterQuote : Record::Fault::kUnclosedQuote;
  Seek(end + 1);
  return end;
}

bool Tokenizer::Next(Record& record) {
  const char* const text = text_.data();
  const size_t size = text_.size();
  const size_t delimiter_size = dialect_->delimiter.size();
  const int lone_delimiter = delimiter_size == 1 ? dialect_->delimiter[0] : 256;

  while (position_ < size) {
    const size_t earlier_copies = unescaped_.size();
    multiline_ = false;
    record.fault = Record::Fault::kNone;
    Field* field = fields_.data();
    Field* last_field = &fields_.back();
    size_t start = position_;
    size_t end = 0;
    while (true) {
      end = NextMark();
      if (end < size && (text[end] == lone_delimiter || text[end] == '\n')) [[likely]] {
        *field = {{text + start, end - start}, true};
        if (text[end] == '\n') break;
      } else {
        const bool quoted = end == start && end < size && text[end] == dialect_->quote;
        end = quoted ? ReadQuoted(start, *field, record) : ReadUnquoted(start, end, *field);
        if (end == kIncomplete) return false;
        if (end == size || IsLineEnd(end)) break;
        if (delimiter_size > 1) SkipMarks(end, delimiter_size);
      }
      start = end + delimiter_size;
      if (field != last_field) [[likely]] {
        ++field;
      } else if (const size_t count = fields_.size(); count <= kMaxFields) {
        fields_.resize(std::min(2 * count, kMaxFields + 1));
        field = &fields_[count];
        last_field = &fields_.back();
      }
    }

    // What a faulty record copied may be read again.
    if (record.fault != Record::Fault::kNone) unescaped_.Truncate(earlier_copies);
    const size_t next = AfterLineEnd(end);
    if (next == kIncomplete) return false;
    if (next == end + 2) NextMark();
    record.text = {text + position_, end - position_};
    record.fields = {fields_.data(),
                     record.fault == Record::Fault::kNone ? field + 1 : fields_.data()};
    record.line = line_;
    line_ += multiline_ ? 1 + CountLineEnds(record.text) : 1;
    position_ = next;
    if (!record.text.empty()) return true;
  }
  return false;
}

size_t Tokenizer::WholeRecordsSize(const Dialect& dialect, PaddedView text) {
  const auto holds = [&](std::optional<char> byte) { return byte && text.contains(*byte); };
  if (!holds(dialect.quote) && !holds(dialect.escape)) {
    // A last CR may be half of a CRLF.
    return text.substr(0, text.size() - (text.ends_with('\r') ? 1 : 0)).find_last_of("\r\n") + 1;
  }
  Start(dialect, text, /*complete=*/false);
  for (Record record; Next(record);) {
  }
  return consumed();
}

}  // namespace hbulk
