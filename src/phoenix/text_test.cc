#include "phoenix/convert.h"
#include "phoenix/decimal.h"
#include "phoenix/java_double.h"
#include "phoenix/testing.h"

namespace hbulk::phoenix {
namespace {

using testing::HasSubstr;

// The value in hexadecimal, or why there is none.
std::string Parsed(std::string_view type, std::string_view text, const TextOptions& options = {}) {
  Buffer value;
  const Misfit why = TextCodec(options).Parse(TypeNamed(type), Buffer(text).view(), value);
  return why != nullptr ? why : Hex(value.view());
}

std::string Converted(std::string_view from, std::string_view text, std::string_view to) {
  if (!CanConvert(TypeNamed(from), TypeNamed(to))) return "never";
  Buffer value;
  const Misfit why = Converter().Convert(TypeNamed(from), ValueOf(TypeNamed(from), text).view(),
                                         TypeNamed(to), value);
  return why != nullptr ? why : TextOf(TypeNamed(to), value.view());
}

TEST(Text, GivesTheBytesThatPhoenixStores) {
  const std::string_view cases[][3] = {
      {"INTEGER", "-1", "7FFFFFFF"},
      {"UNSIGNED_INT", "+1", "00000001"},
      {"FLOAT", "1.0", "BF800001"},
      {"FLOAT", "-1.0f", "40800000"},
      {"DOUBLE", "0.0", "8000000000000001"},
      {"DOUBLE", "1e-999", "8000000000000001"},
      {"BOOLEAN", "T", "01"},
      {"DECIMAL", "123.45", "C202182E"},
      {"DECIMAL(5,2)", "-123.459", "3D644E3866"},
      {"DECIMAL", "1E-2", "C002"},
      {"DECIMAL", "0.999999999999999999999999999999999999995", "C102"},
      {"TIMESTAMP", "1970-01-01 00:00:01.002000003", "80000000000003EA00000003"},
      {"TIMESTAMP", "1970-01-01T01:59:59.999999999+02:00", "7FFFFFFFFFFFFFFF000F423F"},
      {"DATE", "0001-01-01", "7FFFC77CE3867000"},
      {"CHAR(3)", "a", "612020"},
      {"BINARY(3)", "AQ==", "010000"},
      {"VARCHAR(1)", "é", "C3A9"},
      {"DECIMAL(4,1) ARRAY", "123.45", "C202182E0000008001000000070000000101"},
      {"SMALLINT ARRAY", "1::2", "800180008002"},
      {"VARCHAR ARRAY", "a:b", "61006200000080018003000000060000000201"},
      {"VARCHAR ARRAY", "a::b", "610000FF62000000800180038005000000080000000301"},
      {"VARCHAR ARRAY", R"(["a",null,"b"])", "610000FF62000000800180038005000000080000000301"},
  };
  for (const auto& [type, text, hex] : cases) EXPECT_EQ(Parsed(type, text), hex) << text;
}

TEST(Text, SaysWhyAValueDoesNotFit) {
  const std::string_view cases[][3] = {
      {"TINYINT", "128", "out of range"},
      {"UNSIGNED_LONG", "-1", "out of range"},
      {"BIGINT", "9223372036854775808", "out of range"},
      {"INTEGER", "1.0", "not a whole number"},
      {"INTEGER", "+-1", "not a whole number"},
      {"FLOAT", "1e39", "out of range"},
      {"UNSIGNED_DOUBLE", "-1", "out of range"},
      {"DECIMAL", "12,50", "not a number"},
      {"DECIMAL", "1e130", "out of range"},
      {"DECIMAL(4,2)", "100", "too many digits"},
      {"BOOLEAN", "yes", "not true or false"},
      {"DATE", "1900-02-29", "calendar does not have"},
      {"DATE", "1582-10-10", "calendar does not have"},
      {"DATE", "20200601", "not a time"},
      {"DATE", "2020-06-01 24:00", "not a time"},
      {"DATE", "999999999-01-01", "out of range"},
      {"UNSIGNED_DATE", "1969-12-31", "out of range"},
      {"CHAR(3)", "é", "not ASCII"},
      {"VARCHAR(2)", "abc", "too long"},
      {"VARCHAR", "12345678\xFF", "not UTF-8"},
      {"VARBINARY", "a!", "not base64"},
      {"VARCHAR ARRAY", R"(["a\"])", "not an array"},
  };
  for (const auto& [type, text, why] : cases) {
    EXPECT_THAT(Parsed(type, text), HasSubstr(why)) << text;
  }
}

TEST(Text, ReadsDatesInAFormatAndZone) {
  const auto parsed = [](std::string_view pattern, std::string_view zone, std::string_view text) {
    return Parsed("DATE", text, {.date = Must(DateFormat::Make(pattern, zone))});
  };
  const std::string expected = Parsed("DATE", "2020-06-01 22:05");
  EXPECT_EQ(parsed("yyyyMMddHHmm", "", "202006012205"), expected);
  EXPECT_EQ(parsed("d MMM yy 'at' h:mm a", "Europe/Paris", "2 jun 20 at 12:05 AM"), expected);
  EXPECT_EQ(parsed("MM/dd/yyyy HH:mmXXX", "GMT+9", "06/01/2020 17:05-05:00"), expected);
  EXPECT_EQ(parsed("", "-05:30", "2020-06-01 16:35"), expected);
  EXPECT_THAT(parsed("", "Europe/Paris", "2020-03-29 02:30"), HasSubstr("skipped"));
  EXPECT_THAT(parsed("yyyy-MM-dd", "", "2020-06-01x"), HasSubstr("does not match"));
  EXPECT_THAT(ErrorText(DateFormat::Make("YYYY", "")), HasSubstr("the letter Y"));
  EXPECT_THAT(ErrorText(DateFormat::Make("", "Mars/Base")), HasSubstr("no time zone"));
}

TEST(Text, EveryValueComesBackFromItsText) {
  ForEachSeed(5000, [](Random& random) {
    const Type type = RandomType(random, true);
    const Buffer value = RandomValue(type, random);
    PaddedView checked = value.view();
    ASSERT_EQ(CheckStored(type, checked), nullptr) << type.ToString();
    const std::string text = TextOf(type, checked);
    EXPECT_EQ(Hex(ValueOf(type, text).view()), Hex(checked)) << type.ToString() << " " << text;
  });
}

TEST(Text, DamagedValuesAreRefusedOrSafeToRead) {
  ForEachSeed(5000, [](Random& random) {
    const Type type = RandomType(random, true);
    Buffer value = RandomValue(type, random);
    value.data()[random.Between(0, value.size() - 1)] = static_cast<char>(random.Bits());
    PaddedView checked = value.view().First(value.size() - random.Between(0, 1));
    if (CheckStored(type, checked) != nullptr) return;
    EXPECT_EQ(TextOf(type, checked).empty(), checked.empty());
  });
}

TEST(Array, LongOnesHaveWideOffsets) {
  const Type type = TypeNamed("VARCHAR ARRAY");
  const std::string text = std::string(70'000, 'a') + std::string(600, ':') + "b";
  const Buffer value = ValueOf(type, text);
  EXPECT_THAT(Hex(value.view()), testing::EndsWith("FFFFFDA701"));
  EXPECT_EQ(TextOf(type, value.view()), text);
}

TEST(Decimal, ScalesExactlyOrNotAtAll) {
  const Decimal number = Decimal::OfValue(ValueOf(Type::Of(kDecimalId), "-0.025").view());
  EXPECT_EQ(number.Unscaled(5), -2500);
  EXPECT_EQ(number.Unscaled(2), std::nullopt);
  EXPECT_EQ(number.Unscaled(40), std::nullopt);
}

TEST(Decimal, OfADoubleHasJavasDigits) {
  const std::pair<double, std::string_view> cases[] = {
      {0.1, "0.1"},
      {0.1F, "0.10000000149011612"},
      {2e23, "1.9999999999999998E23"},
      {2.82879384806159e17, "2.82879384806159008E17"},
      {0x1p-44, "5.6843418860808015E-14"},
  };
  for (const auto& [number, java] : cases) {
    Buffer value;
    DecimalAsInJava(number)->AppendValue(Type::Of(kDecimalId), value);
    EXPECT_EQ(Hex(value.view()), Parsed("DECIMAL", java)) << java;
  }
}

TEST(Converter, KeepsTheValueOrSaysWhyNot) {
  const std::string_view cases[][4] = {
      {"INTEGER", "-5", "DECIMAL(3,1)", "-5"},
      {"INTEGER", "-5", "UNSIGNED_LONG", kOutOfRange},
      {"DOUBLE", "1e15", "BIGINT", "1000000000000000"},
      {"DOUBLE", "NaN", "DECIMAL", kOutOfRange},
      {"DOUBLE", "1e300", "FLOAT", kOutOfRange},
      {"DECIMAL", "1.25", "DECIMAL(3,1)", "1.2"},
      {"DECIMAL", "1.25", "FLOAT", "1.25"},
      {"DECIMAL", "1.25", "INTEGER", "is not a whole number"},
      {"BIGINT", "1500", "TIMESTAMP", "1970-01-01 00:00:01.500"},
      {"TIMESTAMP", "2020-06-01 10:00:00.1239", "DATE", "2020-06-01 10:00:00.123"},
      {"CHAR(9)", "ab", "CHAR(2)", "ab"},
      {"VARBINARY", "YWI=", "VARCHAR", "ab"},
      {"VARCHAR", "1:2", "TINYINT ARRAY", "1:2"},
      {"TINYINT ARRAY", "1:2", "VARCHAR ARRAY", "1:2"},
      {"DATE", "2020", "BOOLEAN", "never"},
  };
  for (const auto& [from, text, to, result] : cases) {
    EXPECT_EQ(Converted(from, text, to), result) << from << " to " << to;
  }
}

}  // namespace
}  // namespace hbulk::phoenix
