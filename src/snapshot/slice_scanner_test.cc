#include "snapshot/slice_scanner.h"

#include <map>
#include <mutex>

#include "base/threads.h"
#include "snapshot/scan_testing.h"

namespace hbulk::snapshot {
namespace {

using testing::HasSubstr;

std::string RandomRow(Random& random) {
  return random.Bytes(random.Between(1, 3), std::string_view("\0ab\xFF", 4));
}

std::vector<FamilySettings> RandomFamilies(Random& random) {
  std::vector<FamilySettings> families;
  for (const char* name : {"a", "b"}) {
    families.push_back({.name = name,
                        .encoding = hfile::kAllEncodings[random.Between(0, 4)],
                        .block_size = random.Pick({1U, 200U, 65536U}),
                        .max_versions = random.Pick({1U, 3U}),
                        .min_versions = random.Pick({0U, 1U}),
                        .ttl_millis = random.Pick({6, 99})});
  }
  return families;
}

// Sorted, and no key twice.
OwnedCells RandomStore(Random& random, const std::string& family) {
  using enum CellType;
  const size_t marker_odds = random.Pick({5, 100});
  const size_t qualifier_size = random.Pick({1, 6});
  OwnedCells cells(300, {.family = family});
  for (OwnedCell& cell : cells) {
    cell.row = RandomRow(random);
    cell.qualifier = random.Bytes(random.Between(0, qualifier_size), "xyz");
    cell.timestamp = random.Between(1, 9);
    cell.value = random.Bytes(2);
    if (!random.OneIn(marker_odds)) continue;
    cell.type = random.Pick({kDelete, kDeleteColumn, kDeleteFamily, kDeleteFamilyVersion});
    if (cell.type == kDeleteFamily || cell.type == kDeleteFamilyVersion) cell.qualifier = "";
  }
  std::ranges::sort(cells, {}, &OwnedCell::key);
  cells.erase(std::ranges::unique(cells, {}, &OwnedCell::key).begin(), cells.end());
  return cells;
}

TEST(SliceScanner, FilesSplitsSlicesAndRangesChangeNoCell) {
  ForEachSeed(40, [](Random& random) {
    TestTable whole(RandomFamilies(random));
    TestTable divided(whole.files.descriptor.families);
    for (size_t family = 0; family < 2; ++family) {
      const OwnedCells cells = RandomStore(random, whole.files.descriptor.families[family].name);
      whole.Load(cells, family);
      std::map<size_t, OwnedCells> shares;
      const size_t count = random.Pick({1, 3, 40});
      for (const OwnedCell& cell : cells) shares[random.Between(1, count)].push_back(cell);
      for (const auto& [_, share] : shares) divided.Load(share, family);
    }
    if (random.OneIn(2)) divided.Split(RandomRow(random));

    Selection selection{.versions = random.Pick({1U, 9U}), .raw = random.OneIn(4), .now = 10};
    if (random.OneIn(3)) selection.columns = {{"a", "x"}, {"b"}, {"a", ""}};
    if (random.OneIn(3)) selection.max_time = 7;
    OwnedCells expected = Must(whole.Read(selection));
    if (random.OneIn(2)) {
      std::vector<RowRange> ranges = {RowRange::OfPrefix(RandomRow(random))};
      for (int i = 0; i < 4; ++i) ranges.push_back({RandomRow(random), RandomRow(random)});
      std::erase_if(expected, [&](const OwnedCell& cell) {
        return std::ranges::none_of(ranges, [&](const RowRange& range) {
          return range.start <= cell.row && !range.EndsBy(cell.row);
        });
      });
      selection.ranges = MergeRanges(ranges);
    }
    EXPECT_EQ(Must(divided.Read(selection, {.slice_size = random.Pick({1, 900, 99999})})),
              expected);
  });
}

TEST(SliceScanner, ThreadsShareOneFileAndItsProgress) {
  TestTable table({{.name = "cf", .block_size = 1}});
  const OwnedCells cells = hfile::LongRows(300);
  table.Load(cells);
  const auto plan = Must(ScanPlan::Make(table.files, {}, {.threads = 4, .slice_size = 80'000}));
  std::mutex mutex;
  std::map<uint64_t, OwnedCells> slices;
  uint64_t progress = 0;
  Must(RunWorkers(4, [&](size_t) -> Status {
    SliceScanner scanner(*plan);
    while (const std::optional<Slice> slice = TRY(plan->Next())) {
      scanner.Start(*slice);
      OwnedCells found = TRY(hfile::Drain(scanner));
      const std::scoped_lock lock(mutex);
      slices[slice->number] = std::move(found);
      progress += slice->size;
    }
    return {};
  }));
  OwnedCells all;
  for (const auto& [_, found] : slices) all.insert(all.end(), found.begin(), found.end());
  EXPECT_EQ(all, cells);
  EXPECT_EQ(slices.size(), 30);
  EXPECT_EQ(progress, plan->total_bytes());
}

TEST(SliceScanner, ReadsOnlyTheBlocksOfItsRangesAndEachOnce) {
  TestTable table({{.name = "cf", .bloom = BloomType::kNone, .block_size = 16384}});
  OwnedCells cells = hfile::EvenRows(5000);
  for (OwnedCell& cell : cells) cell.value.resize(4000);
  table.Load(cells);

  EXPECT_EQ(Must(table.Read({.ranges = {{cells[2000].row, cells[2050].row}}})).size(), 50);
  EXPECT_LT(table.bytes_read, table.total_bytes / 50);

  Selection points{.ranges = {}};
  for (const OwnedCell& cell : cells) points.ranges.push_back(RowRange::OfPrefix(cell.row));
  EXPECT_EQ(Must(table.Read(points)), cells);
  EXPECT_LT(table.bytes_read, table.total_bytes * 102 / 100);

  EXPECT_EQ(Must(table.Read({.max_time = 5})), OwnedCells());
  EXPECT_LT(table.bytes_read, table.total_bytes / 50);

  EXPECT_EQ(Must(table.Read({.ranges = {}})), OwnedCells());
  EXPECT_EQ(table.bytes_read, 0);
}

TEST(SliceScanner, AWideRowStaysInOneSlice) {
  TestTable table({{.name = "cf", .block_size = 64}});
  OwnedCells cells = hfile::EvenRows(500);
  for (OwnedCell& cell : cells) cell.qualifier = std::exchange(cell.row, "wide");
  table.Load(cells);
  EXPECT_EQ(Must(table.Read({}, {.slice_size = 1})), cells);
  EXPECT_EQ(table.slices, 1);
}

TEST(SliceScanner, TheLastSequenceIdInANameCountsAndATopHalfAddsOne) {
  TestTable table({{.name = "cf"}});
  table.Load({{.row = "r", .value = "first"}}).name = "f_SeqId_1__SeqId_7_";
  table.Load({{.row = "r", .value = "second"}}).name = "g_SeqId_7_";
  EXPECT_EQ(Must(table.Read()).at(0).value, "first");  // The smaller file.
  table.files.regions[0].stores[0][1].half = StoreFile::Half::kTop;
  EXPECT_EQ(Must(table.Read()).at(0).value, "second");
}

TEST(SliceScanner, MisplacedCellsAreErrors) {
  TestTable foreign({{.name = "cf"}});
  foreign.Load({{.row = "r", .family = "other"}});
  EXPECT_THAT(ErrorText(foreign.Read()), HasSubstr("\"other\" is stored under the family \"cf\""));

  TestTable outside({{.name = "cf"}});
  outside.Load({{.row = "a"}, {.row = "z"}});
  outside.files.regions[0].stop_row = "m";
  EXPECT_THAT(ErrorText(outside.Read()), HasSubstr("not all in its region"));
}

TEST(SliceScanner, CellsOutOfOrderAreErrorsHoweverTheyAreSliced) {
  const OwnedCells cells = hfile::EvenRows(12);
  for (const auto& [from, to] : {std::pair("row00008", "row00001"), {"row00008", "row00019"}}) {
    for (const uint32_t block_size : {1, 100, 9999}) {
      hfile::MemoryFile file = hfile::MemoryFile::Of(hfile::SmallBlocks(block_size), cells);
      for (const hfile::BlockHandle block : file.Blocks(hfile::BlockType::kData)) {
        file.Reseal(block, [&](std::span<char> payload, hfile::BlockHeader&) {
          const size_t at = std::string_view(payload).find(from);
          if (at != std::string_view::npos) std::string_view(to).copy(&payload[at], 8);
        });
      }
      TestTable table({{.name = "cf"}});
      table.files.regions[0].stores[0] = {table.Write("file", file)};
      EXPECT_THAT(ErrorText(table.Read()), HasSubstr("out of order"));
      EXPECT_THAT(ErrorText(table.Read({}, {.slice_size = 1})), HasSubstr("out of order"));
    }
  }
}

// Under valid checksums, as a faulty writer would leave it.
TEST(SliceScanner, DamageToTheIndexOrFileInfoNeverLosesCells) {
  const OwnedCells cells = hfile::EvenRows(30);
  const hfile::MemoryFile original = hfile::MemoryFile::Of(hfile::SmallBlocks(100), cells);
  const hfile::BlockHandle index = original.Blocks(hfile::BlockType::kRootIndex).front();
  const hfile::BlockHandle info = original.Blocks(hfile::BlockType::kFileInfo).front();
  TestTable table({{.name = "cf"}});
  ForEachSeed(400, [&](Random& random) {
    hfile::MemoryFile file = original;
    file.Reseal(random.Pick({index, info}), [&](std::span<char> payload, hfile::BlockHeader&) {
      payload[random.Between(0, payload.size() - 1)] ^= random.Pick<char>({1, 2, 4, 64, '\x80'});
    });
    table.files.regions[0].stores[0] = {table.Write("file", file)};
    const Result<OwnedCells> found = table.Read({}, {.slice_size = random.Pick({1, 9999})});
    EXPECT_EQ(found.value_or(cells), cells);
  });
}

// Blocks that start inside a row are read for two slices, which may also be cut by another file.
TEST(SliceScanner, AWrongIndexKeyInsideARowNeverLosesCells) {
  OwnedCells cells;
  for (const char row : std::string_view("12345678")) {
    for (const char* name : {"a", "b", "c"})
      cells.push_back({.row = {'r', row}, .qualifier = name});
  }
  const hfile::MemoryFile original = hfile::MemoryFile::Of(hfile::SmallBlocks(100), cells);
  TestTable table({{.name = "cf", .block_size = 1}});
  table.Load(cells);
  for (OwnedCell& cell : cells) cell.timestamp -= 1;
  table.Load(cells);
  const OwnedCells expected = Must(table.Read());
  ForEachSeed(200, [&](Random& random) {
    hfile::MemoryFile file = original;
    const hfile::BlockHandle index = file.Blocks(hfile::BlockType::kRootIndex).front();
    file.Reseal(index, [&](std::span<char> payload, hfile::BlockHeader&) {
      const size_t at = std::string_view(payload).find("\2r", random.Between(0, payload.size()));
      if (at != std::string_view::npos) payload[at + 2] = random.Bytes(1, "12345678")[0];
    });
    table.files.regions[0].stores[0][0] = table.Write(random.Bytes(9, "abcdef"), file);
    const Result<OwnedCells> found = table.Read({}, {.slice_size = random.Between(1, 900)});
    EXPECT_EQ(found.value_or(expected), expected);
  });
}

TEST(SliceScanner, MobValuesAreFetchedOrTheScanFails) {
  TestTable table({{.name = "cf", .block_size = 64, .mob = true}});
  table.files.root = table.root();
  table.files.descriptor.name.qualifier = "t";
  const auto write_mob = [&](const std::string& name, const OwnedCells& cells) {
    const Location place = Must(FindMobFile(table.files, "cf", "", name)).places.at(0);
    table.Write(place.path.substr(table.root().path.size() + 1), cells);
  };

  const OwnedCells values = hfile::EvenRows(60);
  OwnedCells references = values;
  std::map<std::string, OwnedCells> mob_files;
  for (size_t i = 1; i < values.size(); i += 1 + i % 2) {
    const std::string name = fmt::format("abc{}", i % 7);
    mob_files[name].push_back(values[i]);
    references[i].value = "size" + name;
    references[i].tags = {0, 1, 5};
  }
  table.Load(references);
  EXPECT_THAT(ErrorText(table.Read()), HasSubstr("abc1"));
  for (const auto& [name, cells] : mob_files) write_mob(name, cells);
  EXPECT_EQ(Must(table.Read()), values);
  write_mob("abc1", mob_files["abc2"]);
  EXPECT_THAT(ErrorText(table.Read()), HasSubstr("lacks the value of row00002/cf:q/1000/Put"));
}

}  // namespace
}  // namespace hbulk::snapshot
