#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>

#include "base/buffer.h"
#include "base/status.h"
#include "text/tokenizer.h"

namespace hbulk {

// Whole records.
struct TextPiece {
  PaddedView text;
  uint64_t first_line = 0;  // The file's first is 1.
};

// Turns one file's chunks, cut anywhere, into pieces of whole records.
//
// Whether a line end ends a record depends on every quote before it. So that threads need not take
// turns at finding out, each guesses that its chunk's first line end does, and finds its last whole
// record from there. In turn, it then only has to check the guess on the record that spans the
// cut. A wrong guess costs one more pass over the chunk.
class RecordCutter {
 public:
  struct Options {
    std::string name;  // Of the file.
    Dialect dialect;
    uint64_t skip_lines = 0;
    size_t max_record_size = 0;

    // If set, takes the first record and its line.
    std::function<Status(const Record&, uint64_t line)> header;
  };

  struct Guess {
    size_t start = 0;  // Zero if there is none.
    size_t end = 0;
    uint64_t lines = 0;
  };

  explicit RecordCutter(Options options) : options_(std::move(options)) {}

  // Thread-safe.
  Guess MakeGuess(PaddedView chunk, Tokenizer& tokenizer) const;

  // Call for each chunk in order. The pieces view `joined` and `chunk`; either may be empty.
  Result<std::array<TextPiece, 2>> Cut(PaddedView chunk, const Guess& guess, bool last,
                                       Tokenizer& tokenizer, Buffer& joined);

 private:
  Result<PaddedView> SkipPreamble(PaddedView text, bool last, Tokenizer& tokenizer);
  TextPiece Take(PaddedView text, uint64_t lines);

  Options options_;
  bool at_start_ = true;
  bool in_preamble_ = true;
  uint64_t line_ = 1;
  Buffer carry_;           // From the end of the last whole record.
  size_t tried_size_ = 0;  // The size of `carry_` when it was last searched.
};

// For a record longer than the limit.
Failure RecordTooLong(std::string_view file, uint64_t line, std::string_view text, size_t limit);

}  // namespace hbulk
