#include "text/tokenizer.h"

#include <hwy/targets.h>

#include "base/testing.h"
#include "text/byte_search.h"
#include "text/text_testing.h"

namespace hbulk {
namespace {

using Fault = Record::Fault;
using Fields = std::vector<std::string>;

std::vector<Fields> FieldsOf(std::string_view text, const Dialect& dialect = {}) {
  std::vector<Fields> fields;
  for (const Parsed& record : ParseAll(text, dialect)) fields.push_back(record.fields);
  return fields;
}

TEST(Tokenizer, FollowsRfc4180) {
  EXPECT_EQ(FieldsOf("a,\"b,\"\"c\"\"\r\nd\",\r\n\"\",x"),
            (std::vector<Fields>{{"a", "b,\"c\"\r\nd", ""}, {"", "x"}}));
}

TEST(Tokenizer, QuoteInsideAFieldIsOrdinary) {
  EXPECT_EQ(FieldsOf("5\" disk,b\nc, \"d\"\n"),
            (std::vector<Fields>{{"5\" disk", "b"}, {"c", " \"d\""}}));
}

TEST(Tokenizer, EscapeLeavesOtherBackslashesAlone) {
  EXPECT_EQ(FieldsOf("C:\\dir,a\\,b,\"x\\\"y\",\\\\,\\N\n", {.escape = '\\'}),
            (std::vector<Fields>{{"C:\\dir", "a,b", "x\"y", "\\", "\\N"}}));
}

TEST(Tokenizer, DelimiterMayBeSeveralBytes) {
  EXPECT_EQ(FieldsOf("a|b||\"c||\"|||d\n", {.delimiter = "||"}),
            (std::vector<Fields>{{"a|b", "c||", "|d"}}));
}

TEST(Tokenizer, CountsEveryKindOfLineEnd) {
  std::vector<uint64_t> lines;
  for (const Parsed& record : ParseAll("a\r\n\nb\r\"c\n\r\n\"\nd", {}))
    lines.push_back(record.line);
  EXPECT_EQ(lines, (std::vector<uint64_t>{1, 3, 4, 7}));
}

TEST(Tokenizer, StrayQuoteCostsOnlyItsOwnLine) {
  EXPECT_EQ(ParseAll("a,\"b\nc,d\ne,\"f\"\n\"g\"h,i\nj,\"k", {}),
            (std::vector<Parsed>{{1, "a,\"b", {}, Fault::kUnclosedQuote},
                                 {2, "c,d", {"c", "d"}},
                                 {3, "e,\"f\"", {"e", "f"}},
                                 {4, "\"g\"h,i", {}, Fault::kTextAfterQuote},
                                 {5, "j,\"k", {}, Fault::kUnclosedQuote}}));
}

TEST(Tokenizer, KeepsNoMoreFieldsThanTheLimit) {
  EXPECT_EQ(FieldsOf(std::string(kMaxFields - 1, ','))[0].size(), kMaxFields);
  EXPECT_EQ(FieldsOf(std::string(3 * kMaxFields, ','))[0].size(), kMaxFields + 1);
}

TEST(Tokenizer, ReturnsWhateverFieldsWereWritten) {
  ForEachSeed(300, [](Random& random) {
    const Dialect dialect = RandomDialect(random);
    std::vector<Fields> records(random.Between(1, 30));
    std::string text;
    for (Fields& fields : records) {
      fields.resize(random.Between(2, 20));
      for (std::string& field : fields) {
        field = random.Bytes(random.Between(0, 9), random.OneIn(2) ? "ab" : kAwkwardBytes);
        const bool plain = field.find_first_not_of("ab") == std::string::npos;
        const bool quoted = !plain || random.OneIn(2);
        text += quoted ? "\"" : "";
        for (const char byte : field) {
          if (byte == dialect.escape) text += byte;
          if (byte == '"') text += random.OneIn(2) ? dialect.escape.value_or('"') : '"';
          text += byte;
        }
        text += quoted ? "\"" : "";
        text += &field == &fields.back() ? random.Pick({"\n", "\r\n", "\r"}) : dialect.delimiter;
      }
    }
    EXPECT_EQ(FieldsOf(text, dialect), records);
  });
}

// A record that is handed out early must be the one that the whole text gives.
TEST(Tokenizer, HoldsBackWhatMoreTextCouldChange) {
  ForEachSeed(600, [](Random& random) {
    const Dialect dialect = RandomDialect(random);
    const Buffer text(random.Bytes(random.Between(0, 40), kAwkwardBytes));
    const std::vector<Parsed> whole = ParseAll(text.view(), dialect);
    Tokenizer tokenizer(kMiB);
    for (size_t size = 0; size <= text.size(); ++size) {
      const size_t end = tokenizer.WholeRecordsSize(dialect, text.view().First(size));
      std::vector<Parsed> parts = ParseAll(text.view().First(end), dialect);
      parts.append_range(
          ParseAll(text.view().Skip(end), dialect, 1 + CountLineEnds(text.view().First(end))));
      ASSERT_EQ(parts, whole) << "cut at " << size;
    }
  });
}

TEST(ByteSearch, EveryKernelMatchesAPlainLoop) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    ForEachSeed(100, [](Random& random) {
      const Buffer padded(random.Bytes(400, random.OneIn(2) ? "\r\n,\xFE" : "abcdefgh\r\n,"));
      const PaddedView text = padded.view().First(random.Between(0, 300));
      std::vector<uint32_t> expected;
      size_t line_ends = 0;
      for (uint32_t i = 0; i < text.size(); ++i) {
        if (std::string_view("\r\n,\xFE").contains(text[i])) expected.push_back(7 + i);
        if (text[i] == '\n' || (text[i] == '\r' && !text.substr(i).starts_with("\r\n")))
          ++line_ends;
      }
      std::vector<uint32_t> found(text.size() + kPadding);
      found.resize(FindMarks(text, {',', '\xFE', '\n'}, 7, found.data()));
      EXPECT_EQ(found, expected);
      EXPECT_EQ(CountLineEnds(text), line_ends);
    });
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace hbulk
