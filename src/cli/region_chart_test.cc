#include "cli/region_chart.h"

#include "base/bytes.h"
#include "base/testing.h"

namespace hbulk {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

std::vector<InspectedTable::Region> EvenRegions(size_t count, uint64_t size) {
  std::vector<InspectedTable::Region> regions;
  regions.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    regions.push_back({fmt::format("r{}", i), i == 0 ? "" : fmt::format("{:04}", i), "", 1, size});
  }
  return regions;
}

TEST(RegionChart, TellsLargeSmallAndEmptyRegionsApart) {
  auto regions = EvenRegions(3, 0);
  regions[0].size = kMiB;
  regions[1].size = 1;
  const std::string chart = RegionChart(regions);
  EXPECT_THAT(chart, ContainsRegex("first. +1 +1.0 MB  #{36}\n"));
  EXPECT_THAT(chart, ContainsRegex("0001 +1 +1 B  \\.\n"));
  EXPECT_THAT(chart, ContainsRegex("0002 +1 +0 B\n"));
}

TEST(RegionChart, OneHotRegionAmongThousandsStandsOutOnOneScreen) {
  auto regions = EvenRegions(2000, kMiB);
  regions[1234].size = 12 * kMiB;
  const std::string chart = RegionChart(regions);
  EXPECT_LE(std::ranges::count(chart, '\n'), 55);
  EXPECT_THAT(chart, ContainsRegex("1200 +40 [^#]+ #{36}\n  1240 +40 [^#]+ ###\n"));
  EXPECT_THAT(chart, HasSubstr("11.9 times the mean: region r1234, from \"1234\""));
}

TEST(RegionChart, AnEmptyTableHasNoBars) {
  EXPECT_THAT(RegionChart(EvenRegions(4, 0)), testing::Not(HasSubstr("#")));
}

}  // namespace
}  // namespace hbulk
