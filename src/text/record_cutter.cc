#include "text/record_cutter.h"

#include <utility>

#include "base/escape.h"
#include "base/strings.h"
#include "text/byte_order_mark.h"
#include "text/byte_search.h"

namespace hbulk {
namespace {

// Zero if `text` holds no whole line.
size_t FirstLineSize(std::string_view text) {
  const size_t end = text.find_first_of("\r\n");
  if (end == std::string_view::npos || text.substr(end) == "\r") return 0;
  return end + (text.substr(end).starts_with("\r\n") ? 2 : 1);
}

}  // namespace

Failure RecordTooLong(std::string_view file, uint64_t line, std::string_view text, size_t limit) {
  return Fail(ErrorCode::kBadInput, "{}:{}: the record is longer than the limit of {}\n{}", file,
              line, FormatSize(limit), Excerpt(text))
      .Advise("Check that this is delimited text. The limit grows with --memory, up to 128 MB.");
}

RecordCutter::Guess RecordCutter::MakeGuess(PaddedView chunk, Tokenizer& tokenizer) const {
  const size_t start = FirstLineSize(chunk);
  if (start == 0) return {};
  const PaddedView rest = chunk.Skip(start);
  const size_t size = tokenizer.WholeRecordsSize(options_.dialect, rest);
  return {start, start + size, CountLineEnds(rest.First(size))};
}

TextPiece RecordCutter::Take(PaddedView text, uint64_t lines) {
  return {text, std::exchange(line_, line_ + lines)};
}

// Returns what is left of `text`. While in_preamble_ stays set, that needs more text.
Result<PaddedView> RecordCutter::SkipPreamble(PaddedView text, bool last, Tokenizer& tokenizer) {
  if (at_start_) {
    if (text.size() < kByteOrderMark.size() && !last) return text;
    SkipByteOrderMark(text);
    at_start_ = false;
  }
  for (; line_ <= options_.skip_lines; ++line_) {
    const size_t size = FirstLineSize(text);
    if (size == 0) return last ? PaddedView() : text;
    text = text.Skip(size);
  }
  if (options_.header) {
    tokenizer.Start(options_.dialect, text, last);
    Record record;
    const bool found = tokenizer.Next(record);
    if (found) TRY(options_.header(record, line_ + record.line));
    line_ += CountLineEnds(text.First(tokenizer.consumed()));
    text = text.Skip(tokenizer.consumed());
    if (!found) return text;
  }
  in_preamble_ = false;
  return text;
}

Result<std::array<TextPiece, 2>> RecordCutter::Cut(PaddedView chunk, const Guess& guess, bool last,
                                                   Tokenizer& tokenizer, Buffer& joined) {
  // Searching a long unfinished record only when it has doubled keeps the time linear.
  const size_t total = carry_.size() + chunk.size();
  if (!last && total < 2 * tried_size_ && total <= options_.max_record_size) {
    carry_.Append(chunk);
    return {};
  }

  joined.swap(carry_);
  joined.Append(chunk.First(guess.start));
  bool guessed_right = guess.start > 0 && !in_preamble_;
  if (guessed_right) {
    // The guess has seen that a last CR stands alone; an LF after it tells the tokenizer so.
    const size_t size = joined.size();
    if (joined.view().ends_with('\r')) joined.AppendBig('\n');
    guessed_right = tokenizer.WholeRecordsSize(options_.dialect, joined.view()) == joined.size();
    joined.Truncate(size);
  }
  std::array<TextPiece, 2> pieces;
  PaddedView rest;
  if (guessed_right) {
    rest = chunk.Skip(guess.start);
    const size_t size = last ? rest.size() : guess.end - guess.start;
    pieces = {Take(joined.view(), CountLineEnds(joined.view())),
              Take(rest.First(size), guess.lines)};
    rest = rest.Skip(size);
  } else {
    joined.Append(chunk.Skip(guess.start));
    rest = in_preamble_ ? TRY(SkipPreamble(joined.view(), last, tokenizer)) : joined.view();
    if (!in_preamble_) {
      const PaddedView whole =
          last ? rest : rest.First(tokenizer.WholeRecordsSize(options_.dialect, rest));
      pieces[0] = Take(whole, CountLineEnds(whole));
      rest = rest.Skip(whole.size());
    }
  }

  // One more byte may be the CR of a CRLF.
  if (rest.size() > options_.max_record_size + 1) {
    return RecordTooLong(options_.name, line_, rest, options_.max_record_size);
  }
  carry_.Assign(rest);
  tried_size_ = rest.size();
  return pieces;
}

}  // namespace hbulk
