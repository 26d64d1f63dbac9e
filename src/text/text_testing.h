// Shared by the tests of this folder.
#pragma once

#include <string>
#include <vector>

#include "base/escape.h"
#include "base/testing.h"
#include "text/tokenizer.h"

namespace hbulk {

inline constexpr std::string_view kAwkwardBytes = "aab,,|||\"\"\\\n\n\r";

struct Parsed {
  uint64_t line;
  std::string text;
  std::vector<std::string> fields;
  Record::Fault fault = Record::Fault::kNone;

  static Parsed Of(const Record& record, uint64_t line) {
    Parsed parsed{line, std::string(record.text), {}, record.fault};
    for (const Field& field : record.fields) parsed.fields.emplace_back(field.value);
    return parsed;
  }

  bool operator==(const Parsed&) const = default;
  friend std::ostream& operator<<(std::ostream& out, const Parsed& record) {
    return out << record.line << ": " << Printable(record.text) << ", " << record.fields.size()
               << " fields, fault " << static_cast<int>(record.fault);
  }
};

inline std::vector<Parsed> ParseAll(std::string_view text, const Dialect& dialect,
                                    uint64_t first_line = 1, size_t max_record_size = kMiB) {
  const Buffer padded(text);
  Tokenizer tokenizer(max_record_size);
  tokenizer.Start(dialect, padded.view(), /*complete=*/true);
  std::vector<Parsed> records;
  for (Record record; tokenizer.Next(record);) {
    records.push_back(Parsed::Of(record, first_line + record.line));
  }
  return records;
}

inline Dialect RandomDialect(Random& random) {
  return {.delimiter = random.Pick({",", ",", "||", "|,|"}),
          .escape = random.OneIn(3) ? std::optional('\\') : std::nullopt};
}

}  // namespace hbulk
