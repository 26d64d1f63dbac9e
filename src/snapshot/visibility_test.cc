#include <fmt/ranges.h>

#include "snapshot/scan_testing.h"
#include "snapshot/tags.h"

namespace hbulk::snapshot {
namespace {

using enum CellType;
using testing::HasSubstr;

OwnedCell Write(CellType type, const std::string& qualifier, int64_t timestamp,
                const std::string& value = "") {
  return {.row = "r", .qualifier = qualifier, .timestamp = timestamp, .type = type, .value = value};
}

OwnedCell Put(const std::string& qualifier, int64_t timestamp, const std::string& value = "") {
  return Write(kPut, qualifier, timestamp, value);
}

OwnedCell Tagged(OwnedCell cell, TagType type, const std::string& value) {
  cell.tags += std::string{0, static_cast<char>(value.size() + 1), static_cast<char>(type)} + value;
  return cell;
}

OwnedCell Expiring(OwnedCell cell, char millis) {
  return Tagged(std::move(cell), TagType::kTtl, std::string(7, '\0') + millis);
}

// What a scan shows after these writes, each flushed to its own file, as "a5 b3=value".
std::string After(const OwnedCells& writes, FamilySettings family = {.max_versions = 9},
                  const Selection& selection = {.versions = 9}) {
  family.name = "cf";
  TestTable table({family});
  for (const OwnedCell& cell : writes) table.Load({cell});
  const Result<OwnedCells> cells = table.Read(selection);
  if (!cells) return ErrorText(cells);
  std::vector<std::string> words;
  for (const OwnedCell& cell : *cells) {
    words.push_back(fmt::format("{}{}{}{}", cell.qualifier, cell.timestamp,
                                cell.type == kPut ? "" : NameOf(cell.type),
                                cell.value.empty() ? "" : "=" + cell.value));
  }
  return fmt::to_string(fmt::join(words, " "));
}

OwnedCells Grid() { return {Put("a", 1), Put("a", 2), Put("a", 3), Put("b", 2), Put("b", 3)}; }

OwnedCells GridAnd(const OwnedCell& last) {
  OwnedCells writes = Grid();
  writes.push_back(last);
  return writes;
}

TEST(Visibility, VersionsAreTheLesserOfTheScansAndTheFamilys) {
  EXPECT_EQ(After(Grid(), {.max_versions = 2}), "a3 a2 b3 b2");
  EXPECT_EQ(After(Grid(), {.max_versions = 2}, {.versions = 1}), "a3 b3");
}

TEST(Visibility, TheLaterOfEqualKeysWinsAndCountsOnce) {
  EXPECT_EQ(After({Put("a", 2, "old"), Put("a", 1), Put("a", 2, "new")}, {.max_versions = 2}),
            "a2=new a1");
}

TEST(Visibility, EachMarkerHidesItsOwnShare) {
  EXPECT_EQ(After(GridAnd(Write(kDelete, "a", 2))), "a3 a1 b3 b2");
  EXPECT_EQ(After(GridAnd(Write(kDeleteColumn, "a", 2))), "a3 b3 b2");
  EXPECT_EQ(After(GridAnd(Write(kDeleteFamilyVersion, "", 2))), "a3 a1 b3");
  EXPECT_EQ(After(GridAnd(Write(kDeleteFamily, "", 2))), "a3 b3");
}

TEST(Visibility, AMarkerHidesLaterWritesAndUncoversOlderVersions) {
  EXPECT_EQ(After({Write(kDeleteColumn, "a", 5), Put("a", 5)}), "");
  EXPECT_EQ(After({Put("a", 1), Put("a", 2), Write(kDelete, "a", 2)}, {.max_versions = 1}), "a1");
}

TEST(Visibility, FamilyMarkersCountWhateverColumnsAreSelected) {
  const OwnedCells writes = GridAnd(Write(kDeleteFamily, "", 2));
  EXPECT_EQ(After(writes, {.max_versions = 9}, {.columns = {{"cf", "b"}}, .versions = 9}), "b3");
  EXPECT_EQ(After({Put("", 9), Put("", 8), Write(kDeleteFamily, "", 5), Put("a", 4)}, {}), "9");
}

TEST(Visibility, ATimeRangeExposesExcessVersions) {
  EXPECT_EQ(After(Grid(), {.max_versions = 1}, {.min_time = 0, .max_time = 2}), "a2 b2");
}

TEST(Visibility, OnlyKeptDeletedCellsShowBeforeTheirMarker) {
  const OwnedCells writes = {Put("a", 1), Write(kDeleteColumn, "a", 5)};
  const Selection before{.min_time = 0, .max_time = 4};
  EXPECT_EQ(After(writes, {}, before), "");
  EXPECT_EQ(After(writes, {.keep_deleted = KeepDeleted::kYes}, before), "a1");
  EXPECT_EQ(After(writes, {.keep_deleted = KeepDeleted::kYes}), "");
}

TEST(Visibility, MinVersionsOutliveTheFamilysTtl) {
  const Selection at_13{.versions = 9, .now = 13};
  EXPECT_EQ(After(Grid(), {.max_versions = 9, .ttl_millis = 10}, at_13), "a3 b3");
  EXPECT_EQ(After(Grid(), {.max_versions = 9, .min_versions = 2, .ttl_millis = 1}, at_13),
            "a3 a2 b3 b2");
}

TEST(Visibility, ANamedColumnShowsOneExpiredVersionBeyondMinVersions) {
  const FamilySettings family{.max_versions = 9, .min_versions = 1, .ttl_millis = 10};
  EXPECT_EQ(After(Grid(), family, {.versions = 9, .now = 13}), "a3 b3");
  EXPECT_EQ(After(Grid(), family, {.columns = {{"cf", "a"}}, .versions = 9, .now = 13}), "a3 a2");
}

TEST(Visibility, ACellsTtlIgnoresMinVersionsAndNeverExtendsLife) {
  const OwnedCells writes = {Put("a", 1), Expiring(Put("a", 2), 10)};
  EXPECT_EQ(After(writes, {.min_versions = 1}, {.now = 12}), "a2");
  EXPECT_EQ(After(writes, {.min_versions = 1}, {.now = 13}), "a1");
  EXPECT_EQ(After(writes, {.ttl_millis = 5}, {.now = 12}), "");
}

TEST(Visibility, ARawScanShowsMarkersAndIgnoresTheFamilysLimits) {
  const OwnedCells writes = GridAnd(Write(kDeleteColumn, "a", 2));
  EXPECT_EQ(After(writes, {.ttl_millis = 1}, {.versions = 9, .raw = true, .now = 99}),
            "a3 a2DeleteColumn a2 a1 b3 b2");
  EXPECT_EQ(After(writes, {}, {.versions = 1, .raw = true}), "a3 a2DeleteColumn b3");
}

TEST(Visibility, NewVersionBehaviorHidesOnlyEarlierWrites) {
  const FamilySettings family{.max_versions = 9, .new_version_behavior = true};
  for (const OwnedCell& marker :
       {Write(kDelete, "a", 5), Write(kDeleteColumn, "a", 5), Write(kDeleteFamily, "", 5),
        Write(kDeleteFamilyVersion, "", 5)}) {
    EXPECT_EQ(After({Put("a", 5, "old"), marker}, family), "");
    EXPECT_EQ(After({Put("a", 5, "old"), marker, Put("a", 5, "new")}, family), "a5=new");
  }
}

TEST(Visibility, NewVersionBehaviorKeepsDisplacedVersionsHidden) {
  const FamilySettings family{.max_versions = 1, .new_version_behavior = true};
  EXPECT_EQ(After({Put("a", 1), Put("a", 2), Write(kDelete, "a", 2)}, family), "");
  EXPECT_EQ(After({Put("a", 2), Write(kDelete, "a", 2), Put("a", 1)}, family), "a1");
}

TEST(Visibility, LabelsAreRefusedByName) {
  EXPECT_THAT(After({Tagged(Put("a", 1), TagType::kVisibility, "x")}),
              HasSubstr("r/cf:a/1/Put has visibility labels"));
}

}  // namespace
}  // namespace hbulk::snapshot
