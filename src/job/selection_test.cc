#include "job/selection.h"

#include "base/testing.h"

namespace hbulk {
namespace {

using snapshot::Selection;
using testing::HasSubstr;
using Ranges = std::vector<snapshot::RowRange>;
using namespace std::string_literals;

Result<Selection> Make(const SelectionOptions& options, bool is_path = false) {
  Resolver resolver{Configuration()};
  snapshot::TableFiles table{.descriptor = {.families = {{.name = "a"}, {.name = "cf"}}}};
  if (!is_path) table.root = Must(resolver.Resolve("/hbase"));
  return MakeSelection(options, table, resolver);
}

Result<Selection> FromFile(std::string_view content) {
  const TempDir folder;
  return Make({.ranges_from = folder.Write("ranges", content)});
}

TEST(Selection, JoinsRangesAndPrefixes) {
  EXPECT_EQ(Must(Make({})).ranges, Ranges(1));
  EXPECT_EQ(Must(Make({.ranges = {"x,", "c,e", "a,c", "b,d", "m,m", "y,z", ",\\x01"},
                       .prefixes = {"k\\xFF"}}))
                .ranges,
            (Ranges{{"", "\x01"}, {"a", "e"}, {"k\xFF", "l"}, {"x", ""}}));
  EXPECT_EQ(Must(Make({.prefixes = {"\\xFF"}})).ranges, (Ranges{{"\xFF", ""}}));
}

TEST(Selection, SaltGivesEachBucketItsOwnRange) {
  EXPECT_EQ(Must(Make({.ranges = {"a,b", "x,"}, .salt_buckets = 2})).ranges,
            (Ranges{{"\0a"s, "\0b"s}, {"\0x"s, "\1"}, {"\1a", "\1b"}, {"\1x", "\2"}}));
  EXPECT_EQ(Must(Make({.ranges = {"x,"}, .salt_buckets = 256})).ranges.back().stop, "");
  EXPECT_THAT(ErrorText(Make({.salt_buckets = 257})), HasSubstr("only 256"));
}

TEST(Selection, ReadsRangesAsEditorsSaveThem) {
  const Ranges expected = {{"a", "b"}, {"c ", "d"}};
  EXPECT_EQ(Must(FromFile("\xEF\xBB\xBF"
                          "a,b\r\n\r\n \r\nc ,d"))
                .ranges,
            expected);
  EXPECT_EQ(Must(FromFile("a,b\rc ,d\r")).ranges, expected);
  EXPECT_EQ(Must(FromFile("")).ranges, Ranges());
  EXPECT_THAT(ErrorText(FromFile("a,b\n\nc\n")), HasSubstr("ranges:3: \"c\" is not START,STOP"));
  EXPECT_THAT(ErrorText(FromFile("9,10")), HasSubstr("ranges:1: \"9,10\" stops before it starts"));
  EXPECT_THAT(ErrorText(FromFile("\xFF\xFE,\0"s)), HasSubstr("UTF-16"));
}

TEST(Selection, KeepsColumnsInTheOrderTyped) {
  const Selection selection = Must(Make({.select = "cf:z,a,cf:b:\\x2C,cf:z,a:"}));
  EXPECT_EQ(selection.columns,
            (std::vector<snapshot::SelectedColumn>{{"cf", "z"}, {"a"}, {"cf", "b:,"}, {"a", ""}}));
  EXPECT_EQ(selection.QualifiersOf("cf"), (std::vector<std::string>{"b:,", "z"}));
  EXPECT_THAT(selection.QualifiersOf("a"), testing::IsEmpty());
  EXPECT_THAT(ErrorText(Make({.select = "x:q"})), HasSubstr(R"(It has "a", "cf".)"));
}

TEST(Selection, QualifiersMayLookLikeExpressions) {
  EXPECT_EQ(
      Must(Make({.select = "cf:f(x, cf:a-1,cf:it's,cf:first name,cf:'b,`cf:a || 1`"})).columns,
      (std::vector<snapshot::SelectedColumn>{{"cf", "f(x"},
                                             {"cf", "a-1"},
                                             {"cf", "it's"},
                                             {"cf", "first name"},
                                             {"cf", "'b"},
                                             {"cf", "a || 1"}}));
  EXPECT_THAT(ErrorText(Make({.select = "cf:a || 1"})), HasSubstr("a column or an expression"));
  EXPECT_THAT(ErrorText(Make({.select = "cf:a || AS b"})), HasSubstr("expected a value"));
  EXPECT_THAT(ErrorText(Make({.select = "cf:a,"})), HasSubstr("has no column family \"\""));
}

TEST(Selection, RefusesExpressions) {
  EXPECT_THAT(ErrorText(Make({.select = "a, substr(key, 2) AS b"})),
              HasSubstr("\"substr(key, 2)\" is an expression"));
}

TEST(Selection, TimeRangesAreHalfOpen) {
  const Selection selection = Must(Make({.time_range = "5,1970-01-01T00:00:01Z"}));
  EXPECT_EQ(std::pair(selection.min_time, selection.max_time), std::pair(5L, 999L));
  EXPECT_EQ(Must(Make({.time_range = "5,"})).max_time, INT64_MAX);
  EXPECT_THAT(ErrorText(Make({.time_range = "5"})), HasSubstr("is not FROM,TO"));
  EXPECT_THAT(ErrorText(Make({.time_range = "5,4"})), HasSubstr("ends before it starts"));
}

TEST(Selection, RawScansAndPathsDefaultToAllVersions) {
  EXPECT_EQ(Must(Make({})).versions, 1);
  EXPECT_EQ(Must(Make({.raw = true})).versions, snapshot::kAllVersions);
  EXPECT_EQ(Must(Make({}, /*is_path=*/true)).versions, snapshot::kAllVersions);
  EXPECT_EQ(Must(Make({.versions = 2, .raw = true})).versions, 2);
}

}  // namespace
}  // namespace hbulk
