#include "output/text.h"

#include "base/escape.h"
#include "base/testing.h"
#include "output/text_field.h"

namespace hbulk::output {
namespace {

using namespace std::string_literals;

constexpr TextStyle kJson{.syntax = TextStyle::Syntax::kJson};

std::string FieldOf(std::string_view value, TextStyle style = {},
                    ValueType type = ValueType::kUndeclared) {
  Buffer out;
  FieldWriter(style).Append(out, Buffer(value).view(), type);
  return std::string(out.view());
}

TEST(Text, EveryValueCanBeRestored) {
  ForEachSeed(2000, [](Random& random) {
    const std::string value = random.Bytes(random.Between(0, 12), "\\\\xx5Ca\xC3\xA9\0"s);
    Buffer text;
    AppendReversibly(text, Buffer(value).view());
    EXPECT_TRUE(IsText(text.view()));
    EXPECT_EQ(FromBinary(text.view()), value);
  });
}

TEST(Text, CsvQuotesOnlyWhatItMust) {
  EXPECT_EQ(FieldOf("Zürich C:\\xy"), "Zürich C:\\xy");
  EXPECT_EQ(FieldOf(""), "\"\"");
  EXPECT_EQ(FieldOf("a\"b\n"), "\"a\"\"b\n\"");
  EXPECT_EQ(FieldOf("\xFF,"), "\"\\xFF,\"");
  EXPECT_EQ(FieldOf("\x1B[m\n", {.terminal = true}), "\\x1B[m\\x0A");
}

TEST(Text, FormulasAreEscapedOnRequestAndNumbersNever) {
  EXPECT_EQ(FieldOf("=1+1"), "=1+1");
  for (const std::string text : {"=1+1", "-1+1", "@a", "'a", "-inf"}) {
    EXPECT_EQ(FieldOf(text, {.escape_formulas = true}), "'" + text);
  }
  EXPECT_EQ(FieldOf("-5.5e3", {.escape_formulas = true}), "-5.5e3");
}

TEST(Text, JsonHasNoRawControlCharacterOrBareNan) {
  EXPECT_EQ(FieldOf("\"\\\x1B\x7F\u009B\u00A0", kJson), "\"\\\"\\\\\\u001b\\u007f\\u009b\u00A0\"");
  EXPECT_EQ(FieldOf("\x7F\xC0\0\0"s, kJson, ValueType::kFloat), "\"NaN\"");
  EXPECT_EQ(FieldOf("\x80\0\0\0"s, kJson, ValueType::kFloat), "-0.0");
}

TEST(Text, DecimalsAreExact) {
  const auto decimal = [](const std::string& bytes) {
    return FieldOf(bytes, {}, ValueType::kDecimal);
  };
  EXPECT_EQ(decimal("\0\0\0\2\x04\xE2"s), "12.50");
  EXPECT_EQ(decimal("\0\0\0\4\xFF\0"s), "-0.0256");
  EXPECT_EQ(decimal("\0\0\0\0\0"s), "0");
  EXPECT_EQ(decimal("\xFF\xFF\xFF\xFD\x80"s), "-128E+3");
  EXPECT_EQ(decimal("\0\0\0\0\1\0\0\0\0\0\0\0\0"s), "18446744073709551616");
}

}  // namespace
}  // namespace hbulk::output
