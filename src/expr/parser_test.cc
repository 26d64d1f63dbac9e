#include "expr/parser.h"

#include "base/testing.h"

namespace hbulk::expr {
namespace {

using namespace std::literals;
using testing::HasSubstr;

// The text of every operand, in parentheses.
std::string Grouping(std::string_view text) {
  std::string groups;
  for (const Node& operand : Must(Parse(text)).operands) {
    const auto [begin, end] = operand.place;
    groups += fmt::format("({})", text.substr(begin, end - begin));
  }
  return groups;
}

std::string NameIn(std::string_view text, Dialect dialect = Dialect::kSpark) {
  const Name column = Must(Parse(text, dialect)).column;
  return fmt::format("{}|{}", column.family.value_or("none"), column.name);
}

TEST(Parser, NodesKnowTheirPlaces) {
  EXPECT_EQ(Grouping("a = 1 AND NOT b IN (1, 2) AND f(c) LIKE 'x'"),
            "(a = 1)(NOT b IN (1, 2))(f(c) LIKE 'x')");
  EXPECT_EQ(Grouping("a BETWEEN -1 AND b || c"), "(a)(-1)(b || c)");
  EXPECT_EQ(Grouping("a || b + c * d"), "(a || b)(c * d)");
}

TEST(Parser, ReadsNames) {
  EXPECT_EQ(NameIn("Key"), "none|Key");
  EXPECT_EQ(NameIn("0:2020_a"), "0|2020_a");
  EXPECT_EQ(NameIn("cf:`odd name`"), "cf|odd name");
  EXPECT_EQ(NameIn("`cf:odd:``\\x00`"), "cf|odd:`\0"s);
  EXPECT_EQ(NameIn("`a\\x3Ab`"), "none|a:b");
  EXPECT_EQ(NameIn("`a-b`:null"), "a-b|null");
}

TEST(Parser, PhoenixQuotesNamesWhereSparkQuotesStrings) {
  EXPECT_EQ(Must(Parse("\"a\"")).syntax, Syntax::kString);
  EXPECT_EQ(NameIn("\"a:b\"", Dialect::kPhoenix), "none|a:b");
  EXPECT_TRUE(Must(Parse("\"a\"", Dialect::kPhoenix)).column.quoted);
  EXPECT_EQ(Must(Parse("'it''s'", Dialect::kPhoenix)).text, "it's");
}

TEST(Parser, RefusesWhatSparkWouldSilentlyMisread) {
  EXPECT_THAT(ErrorText(Parse("'it''s'")), HasSubstr("Write \\' for a quote"));
  EXPECT_THAT(ErrorText(Parse("'\\x00'")), HasSubstr("X'00'"));
  EXPECT_THAT(ErrorText(Parse("a --1")), HasSubstr("comment"));
}

TEST(Parser, RefusesDeepAndLongText) {
  for (const std::string_view piece : {"(", "NOT ", "- ", "a+", "f(", "CASE ", "a=a<>"}) {
    std::string text;
    while (text.size() < 100'000) text += piece;
    const std::string error = ErrorText(Parse(text));
    EXPECT_THAT(error, HasSubstr("nests more than 100 deep")) << piece;
    EXPECT_LT(error.size(), 400U);
  }
  EXPECT_THAT(ErrorText(Parse(std::string(kMaxTextSize + 1, 'a'))), HasSubstr("longer than"));
}

}  // namespace
}  // namespace hbulk::expr
