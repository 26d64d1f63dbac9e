#include "job/bucket_plan.h"

#include "job/scan_pass.h"
#include "snapshot/scan_testing.h"

namespace hbulk {
namespace {

using hfile::OwnedCell;
using hfile::OwnedCells;
using snapshot::TestTable;
using testing::HasSubstr;

std::string RandomRow(Random& random, size_t buckets) {
  return static_cast<char>(random.Between(0, buckets - 1)) +
         random.Bytes(random.Between(0, 4), std::string_view("\0ab\xFF", 4));
}

void LoadRandomFile(TestTable& table, Random& random, size_t buckets) {
  const size_t family = random.Between(0, 1);
  OwnedCells cells(random.Between(1, 300));
  for (OwnedCell& cell : cells) {
    cell = {.row = RandomRow(random, buckets),
            .family = table.files.descriptor.families[family].name,
            .qualifier = random.Bytes(1, "pqr"),
            .timestamp = random.Pick({1, 2}),
            .type = random.OneIn(10) ? CellType::kDeleteColumn : CellType::kPut,
            .value = random.Bytes(random.Between(0, 40))};
  }
  std::ranges::sort(cells, {}, &OwnedCell::key);
  cells.erase(std::ranges::unique(cells, {}, &OwnedCell::key).begin(), cells.end());
  table.Load(cells, family);
}

Result<OwnedCells> ReadMerged(const ScanInput& input) {
  const auto pass = TRY(ScanPass::Begin(input, ""));
  std::mutex mutex;
  std::map<size_t, OwnedCells> stretches;
  TRY(pass->Run([&](ScanPass::Reader& reader) -> Status {
    while (const std::optional<size_t> number = TRY(reader.Claim(0))) {
      OwnedCells cells = TRY(hfile::Drain(reader));
      const std::scoped_lock lock(mutex);
      stretches[*number] = std::move(cells);
    }
    return {};
  }));
  OwnedCells all;
  for (const auto& [number, cells] : stretches) all.insert(all.end(), cells.begin(), cells.end());
  return all;
}

TEST(BucketPlan, YieldsEveryCellInTheOrderOfTheKeysBehindTheSalt) {
  ForEachSeed(60, [](Random& random) {
    const auto buckets = random.Pick<size_t>({2, 3, 17, 256});
    TestTable table({{.name = "a", .block_size = 100}, {.name = "b", .block_size = 1000}});
    for (size_t files = random.Pick({1, 3, 12}); files > 0; --files) {
      LoadRandomFile(table, random, buckets);
    }
    if (random.OneIn(2)) table.Split(RandomRow(random, buckets));
    snapshot::Selection selection;
    if (random.OneIn(2)) {
      selection.ranges.resize(random.Between(1, 9));
      for (auto& range : selection.ranges) {
        range = {RandomRow(random, buckets), RandomRow(random, buckets)};
      }
      selection.ranges = MergeRanges(selection.ranges);
    }

    OwnedCells expected = Must(table.Read(selection));
    std::ranges::stable_sort(expected, {},
                             [](const OwnedCell& cell) { return cell.row.substr(1); });
    JobMonitor monitor;
    const snapshot::ScanBudget budget{.memory = random.Pick({4 * kGiB, 4 * kMiB}),
                                      .threads = random.Between(1, 3),
                                      .slice_size = random.Pick<uint64_t>({1, 2000, 100'000})};
    EXPECT_EQ(Must(ReadMerged({table.files, selection, budget, {}, monitor, {}, buckets})),
              expected);
  });
}

TEST(BucketPlan, PutsRowsOfNoBucketLastAndRefusesWhatDoesNotFit) {
  TestTable table({{.name = "cf"}});
  const std::string first("\0z", 2);
  table.Load({{.row = first}, {.row = "\1y"}, {.row = "stray"}});
  JobMonitor monitor;
  ScanInput input{.table = table.files, .monitor = monitor, .merged_buckets = 2};
  EXPECT_EQ(Must(ReadMerged(input)),
            OwnedCells({{.row = "\1y"}, {.row = first}, {.row = "stray"}}));

  input.budget.memory = kKiB;
  EXPECT_THAT(ErrorText(ReadMerged(input)), HasSubstr("--memory"));
}

}  // namespace
}  // namespace hbulk
