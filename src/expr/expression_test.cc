// What is ours alone, and the limits. tests/test_expressions.py compares the rest with Spark.
#include "expr/expression.h"

#include <deque>

#include "base/buffer.h"
#include "base/escape.h"
#include "base/testing.h"

namespace hbulk::expr {
namespace {

using namespace std::literals;
using testing::HasSubstr;
using testing::StartsWith;

// Every name is the one input. Its name says how it is stored.
Result<Input> FindColumn(const Name& column) {
  if (column.name == "key") return Input{0, Stored::kBinary};
  if (column.name == "s") return Input{0, Stored::kString};
  if (column.name == "n") return Input{0, Stored::kLong};
  if (column.name == "f") return Input{0, Stored::kFloat};
  return Fail(ErrorCode::kUsage, "no column {}", column.name).Advise("Try another.");
}

std::string MistakeIn(std::string_view text, Purpose purpose = Purpose::kValue) {
  return ErrorText(Expression::Compile(text, purpose, FindColumn));
}

class Bench {
 public:
  explicit Bench(std::string_view text)
      : expression_(Must(Expression::Compile(text, Purpose::kValue, FindColumn))) {}

  std::vector<std::string> Run(const std::vector<std::optional<std::string>>& rows) {
    std::deque<Buffer> kept;
    Values input;
    for (const auto& row : rows) {
      input.states.push_back(row ? State::kValue : State::kNull);
      input.bytes.push_back(kept.emplace_back(row.value_or("")).view());
    }
    const Values& values = evaluator_.Evaluate({&input, 1}, rows.size());
    std::vector<std::string> results;
    results.reserve(rows.size());
    for (size_t row = 0; row < rows.size(); ++row) results.push_back(Shown(values, row));
    return results;
  }

 private:
  std::string Shown(const Values& values, size_t row) const {
    if (values.states[row] == State::kNull) return "NULL";
    if (values.states[row] == State::kFailed) return "failed: " + evaluator_.WhyFailed(row);
    if (IsBytes(expression_.type())) return std::string(values.bytes[row]);
    return expression_.type() == Type::kDouble ? fmt::to_string(values.doubles[row])
                                               : fmt::to_string(values.integers[row]);
  }

  Expression expression_;
  Evaluator evaluator_{expression_};
};

std::string Value(std::string_view text, const std::optional<std::string>& input = std::nullopt) {
  return Bench(text).Run({input})[0];
}

std::string Repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(Expression, PrefixesAKeyWithItsHashAndKeepsEveryByte) {
  EXPECT_EQ(Value("substr(md5(key),1,4) || key", "abc"), "9001abc");
  EXPECT_EQ(Value("'a' || key", "\xFF\0\xC3"s), "a\xFF\0\xC3"s);
}

TEST(Expression, CountsBytesInBinaryAndCharactersInStrings) {
  EXPECT_EQ(Value("reverse(key)", "aé"), "\xA9\xC3\x61");
  EXPECT_EQ(Value("reverse(s)", "aé"), "éa");
  EXPECT_EQ(Value("lpad(key, 4, '0')", "aé"), "0aé");
  EXPECT_EQ(Value("lpad(s, 4, '0')", "aé"), "00aé");
  EXPECT_EQ(Value("reverse(s)", "a\xF0\x9F"), "\xF0\x9F\x61");
  EXPECT_EQ(Value("upper(key)", "é\xFF"), "É\xFF");
}

TEST(Expression, ReadsBinaryAsTextWhereSparkWouldRefuseIt) {
  EXPECT_EQ(Value("key > 30", "100"), "1");
  EXPECT_EQ(Value("key > '30'", "100"), "0");
  EXPECT_EQ(Value("key LIKE '%a_'", "\xE0\x61\xFF"), "1");
  EXPECT_EQ(Value("key LIKE '_a'", "\xE0\x61"), "1");
}

TEST(Expression, EncodesAndDecodesIntegersAsHBaseDoes) {
  EXPECT_EQ(Value("hex(int16(-2) || int32(258) || int64(s))", "1"), "FFFE000001020000000000000001");
  EXPECT_EQ(Value("from_int16(key)", "\xFF\xFE"), "-2");
  EXPECT_EQ(Value("n + 1", "\0\0\0\0\0\0\1\0"s), "257");
  EXPECT_EQ(Value("f", "\x3F\xC0\0\0"s), "1.5");
  EXPECT_EQ(Value("int16(s)", "32768"), "failed: 32768 overflows int16");
  EXPECT_EQ(Value("n", "abc"), "failed: \"abc\" is not the 8 bytes of a number");
}

TEST(Expression, SaysWhichStepFailedWithItsValues) {
  EXPECT_EQ(Value("'k' || (CAST(s AS INT) + 1)", "2147483647"),
            "failed: 2147483647 + 1 overflows INT");
  EXPECT_EQ(Value("if(s = 'a', s + 1, 1 % 0)", "a"), "failed: \"a\" cannot be cast to BIGINT");
  EXPECT_EQ(Value("if(s = 'a', s + 1, 1 % 0)", "b"), "failed: 1 cannot be divided by zero");
}

TEST(Expression, MistakesAreShownWithACaret) {
  EXPECT_EQ(MistakeIn("'é' || subtsr(key, 1)"),
            "there is no function \"subtsr\"\n'é' || subtsr(key, 1)\n       ^^^^^^\n"
            "Did you mean substr?");
  EXPECT_EQ(MistakeIn("s ||\ncf:zz"), "no column zz\ns || cf:zz\n     ^^^^^\nTry another.");
  EXPECT_EQ(MistakeIn("md5(key"), "expected a comma or )\nmd5(key\n       ^\n");
  EXPECT_THAT(MistakeIn("substr(key)"), StartsWith("substr takes 2 or 3 arguments, not 1"));
  EXPECT_THAT(MistakeIn("n = 'x'"), StartsWith("\"x\" cannot be cast to BIGINT"));
  EXPECT_THAT(MistakeIn("md5(n)"), StartsWith("BIGINT cannot be cast to BINARY"));
  EXPECT_THAT(MistakeIn("s + s"), StartsWith("+ needs a number"));
  EXPECT_THAT(MistakeIn("s LIKE 'a\\\\b'"), StartsWith("in a LIKE pattern"));
  EXPECT_THAT(MistakeIn("salt(key, 0)"), StartsWith("salt takes at least 1"));
  EXPECT_THAT(MistakeIn("n", Purpose::kKey), StartsWith("a key is STRING or BINARY"));
  EXPECT_THAT(MistakeIn("s", Purpose::kCondition), StartsWith("a condition is BOOLEAN"));
}

TEST(Expression, DecimalsAreRefusedWhereADoubleWouldGiveAnotherResult) {
  for (const char* text : {"n * 0.1", "s || 1.50", "1.5", "n = 9007199254740993.0", "-(1.5) + n"}) {
    EXPECT_THAT(MistakeIn(text), HasSubstr("DECIMAL")) << text;
  }
  EXPECT_EQ(Value("s * 0.5", "3"), "1.5");
  EXPECT_EQ(Value("length(s) > 1.5", "ab"), "1");
}

TEST(Expression, RefusesWhatIsPastItsLimits) {
  EXPECT_THAT(MistakeIn("lpad(key, 2e9)"), StartsWith("lpad takes at most 16777216"));
  EXPECT_THAT(MistakeIn("s" + Repeated("||'a'", 2000)), HasSubstr("more than 2,000 terms"));
  EXPECT_THAT(Value("lpad('a', s)", "2000000000"), HasSubstr("larger than 16 MB"));

  const auto results = Bench("length(rpad(s, 1000000))").Run({500, "a"});
  EXPECT_EQ(results.front(), "1000000");
  EXPECT_THAT(results.back(), HasSubstr("larger than 16 MB"));
}

TEST(Expression, LargeInputsMayMakeLargeResults) {
  EXPECT_EQ(Value("length(hex(key))", std::string(10 * kMiB, 'a')), std::to_string(20 * kMiB));
}

TEST(Expression, ALongListIsOneTerm) {
  std::string text = "s IN (''";
  for (int i = 20000; i > 0; i -= 2) text += fmt::format(",'{}'", i);
  EXPECT_THAT(Bench(text + ")").Run({"2", "3", "20000", std::nullopt}),
              testing::ElementsAre("1", "0", "1", "NULL"));
}

TEST(Expression, ARowsResultDoesNotDependOnItsBatch) {
  ForEachSeed(20, [](Random& random) {
    Bench bench(random.Pick({"md5(key) || lpad(s, 9, 'xy')", "coalesce(10 div s, -1) || sha1(s)",
                             "CASE WHEN s > 5 AND s < 50 THEN hex(s) ELSE reverse(s) END"}));
    for (int batch = 0; batch < 4; ++batch) {
      std::vector<std::optional<std::string>> rows(random.Between(0, 200));
      for (auto& row : rows) {
        if (!random.OneIn(9))
          row = random.Bytes(random.OneIn(9) ? 300 : random.Between(0, 3), "017");
      }
      const auto results = bench.Run(rows);
      for (size_t i = 0; i < rows.size(); ++i) EXPECT_EQ(bench.Run({rows[i]})[0], results[i]);
    }
  });
}

}  // namespace
}  // namespace hbulk::expr
