#include "sort/sorter.h"

#include <ranges>

#include "base/testing.h"
#include "fs/local.h"
#include "sort/sort_rounds.h"

namespace hbulk {
namespace {

using testing::HasSubstr;

struct Item {
  std::string key;  // With its table byte.
  uint64_t version;
  uint64_t position;
  std::string value;

  static Item Of(Fragment fragment) {
    const auto [version, position, cells] = fragment.rest();
    RowCell cell;
    FragmentReader(cells, 0).Next(cell);
    return {std::string(fragment.key()), version, position, std::string(cell.value)};
  }
  auto operator<=>(const Item&) const = default;
};

// Keys that tie, nest, end in zero bytes and share long prefixes.
std::vector<Item> RandomItems(Random& random, size_t count) {
  const std::string_view alphabet = random.Pick<std::string_view>({{"\0\xFF", 2}, "ab", ""});
  const std::string shared = random.Bytes(random.Pick({0, 0, 3, 40}));
  const std::string hot = random.Bytes(random.Between(0, 70));
  const size_t tables = random.Between(1, 2);
  const size_t longest = random.Pick({2, 12, 30});
  std::vector<Item> items;
  for (size_t i = 0; i < count; ++i) {
    const std::string table(1, static_cast<char>(random.Between(1, tables)));
    const std::string tail = random.Bytes(random.Between(0, longest), alphabet);
    items.push_back({fmt::format("{}{}{}{}", table, shared, random.OneIn(5) ? "" : hot, tail),
                     random.Between(0, 2) << random.Pick({0, 40}), random.Bits(),
                     random.Bytes(random.OneIn(300) ? 3000 : random.Between(0, 80))});
  }
  if (random.OneIn(4)) std::ranges::sort(items);
  return items;
}

class SorterTest : public testing::Test {
 protected:
  std::unique_ptr<Sorter> MakeSorter(const std::vector<Item>& items) {
    auto sorter = Must(Sorter::Make(options_, monitor_));
    Add(*sorter, items);
    return sorter;
  }

  void Add(Sorter& sorter, const std::vector<Item>& items) const {
    for (size_t i = 0; i < items.size(); ++i) {
      const Item& item = items[i];
      const size_t lane = i / 50 % options_.lanes;
      const Buffer row(item.key.substr(1));
      char* room =
          Must(sorter.Room(lane, FragmentWriter::MaxSize(row.size() + item.value.size(), 1)));
      FragmentWriter writer(room, item.key[0], row.view(), item.version, item.position);
      writer.Add(Buffer(item.value).view());
      sorter.Commit(lane, writer.Finish());
    }
  }

  // Reads each fragment only after the next has been fetched, as the contract allows.
  static Status Merge(const Runs& runs, const KeyRange& range, std::vector<Item>& out) {
    Merger merger = TRY(Merger::Open(runs, range));
    for (Fragment fragment = merger.Next(); fragment;) {
      const Fragment next = merger.Next();
      out.push_back(Item::Of(std::exchange(fragment, next)));
    }
    return merger.status();
  }

  static std::vector<Item> Sorted(std::vector<Item> items) {
    std::ranges::sort(items);
    return items;
  }

  uint64_t BytesOnDisk() const {
    uint64_t bytes = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_.path())) {
      if (entry.is_regular_file()) bytes += entry.file_size();
    }
    return bytes;
  }

  TempDir folder_;
  JobMonitor monitor_;
  ScratchSpace scratch_{{{LocalFileSystem(), folder_.path()}}, std::nullopt};
  SortOptions options_{
      .buffer_size = 64 * kKiB, .index_size = kMiB, .max_open_runs = 100, .scratch = &scratch_};
};

TEST_F(SorterTest, SlicesOfAnyRunsJoinIntoTheSortedInput) {
  ForEachSeed(60, [&](Random& random) {
    options_.lanes = random.Between(1, 3);
    options_.buffer_size = random.Pick({16 * kKiB, 100 * kKiB, 4 * kMiB});
    options_.index_size = random.Pick({size_t{100}, kMiB});
    const std::vector<Item> items = RandomItems(random, random.Pick({0, 1, 30, 3000}));
    const auto sorter = MakeSorter(items);
    const Runs runs = Must(sorter->Finish());
    std::vector<Item> merged;
    for (const KeyRange& slice : KeyDistribution(runs).Slice({}, random.Between(1, 100) * kKiB)) {
      Must(Merge(runs, slice, merged));
    }
    EXPECT_TRUE(merged == Sorted(items));
  });
  EXPECT_EQ(BytesOnDisk(), 0);
}

TEST_F(SorterTest, MergesInLevelsOnlyWhenThereAreTooManyRuns) {
  Random random(1);
  std::vector<Item> items = RandomItems(random, 400);
  for (Item& item : items) item.value.resize(40 * kKiB);  // One to a block.
  options_.buffer_size = 3 * kMiB;
  for (const size_t limit : {100, 2}) {
    options_.max_open_runs = limit;
    const auto sorter = MakeSorter(items);
    const Runs runs = Must(sorter->Finish());
    EXPECT_EQ(runs.size(), limit == 2 ? 2 : 6);
    EXPECT_EQ(sorter->spill_stats().runs, limit == 2 ? 10 : 6);
    std::vector<Item> merged;
    Must(Merge(runs, {}, merged));
    EXPECT_TRUE(merged == Sorted(items));
  }
}

TEST_F(SorterTest, DrainingLeavesItReadyForMore) {
  const auto sorter = MakeSorter({});
  ForEachSeed(8, [&](Random& random) {
    const std::vector<Item> items = RandomItems(random, random.Pick({5, 2000}));
    Add(*sorter, items);
    std::vector<Item> drained;
    Must(sorter->Drain([&](Fragment fragment) {
      drained.push_back(Item::Of(fragment));
      return Status();
    }));
    EXPECT_TRUE(drained == Sorted(items));
    EXPECT_EQ(BytesOnDisk(), 0);
  });
}

TEST_F(SorterTest, RoundsGiveTheSortedInputWithinAnyCapOnScratch) {
  options_.may_overflow = true;
  ForEachSeed(40, [&](Random& random) {
    const uint64_t cap = random.Pick({size_t{0}, 10 * kKiB, 100 * kKiB, kGiB});
    ScratchSpace scratch({{LocalFileSystem(), folder_.path()}}, cap);
    options_.scratch = &scratch;
    options_.lanes = random.Between(1, 3);
    options_.index_size = random.Pick({size_t{2000}, kMiB});
    std::vector<Item> items(random.Pick({0, 30, 3000}));
    for (Item& item : items) {
      item = {.key = random.Pick<std::string>({"\1", "\1hot"}) + random.Bytes(2),
              .position = static_cast<uint64_t>(&item - items.data()),
              .value = random.Bytes(100)};
    }
    const auto feed = [&](Sorter& sorter) {
      Add(sorter, items);
      return Status();
    };
    const auto rounds = Must(SortRounds::Begin(options_, feed, monitor_));
    std::vector<Item> merged;
    Must(rounds->ForEach([&](const Runs& runs, const KeyDistribution&, const KeyRange& range) {
      EXPECT_LE(BytesOnDisk(), cap);
      return Merge(runs, range, merged);
    }));
    EXPECT_TRUE(merged == Sorted(items));
    EXPECT_LE(scratch.peak(), cap);
    EXPECT_EQ(rounds->readings() > 1, items.size() == 3000 && cap < kGiB);
  });
}

TEST_F(SorterTest, OneKeyThatOutgrowsTheCapIsNamed) {
  ScratchSpace scratch({{LocalFileSystem(), folder_.path()}}, 0);
  options_.scratch = &scratch;
  options_.may_overflow = true;
  std::vector<Item> items(2000, {.key = "\1wide", .value = std::string(100, 'v')});
  items.append_range(std::vector<Item>{{"\1a"}, {"\1z"}});
  const auto feed = [&](Sorter& sorter) {
    Add(sorter, items);
    return Status();
  };
  const auto use = [](const Runs&, const KeyDistribution&, const KeyRange&) { return Status(); };
  EXPECT_THAT(ErrorText(Must(SortRounds::Begin(options_, feed, monitor_))->ForEach(use)),
              HasSubstr("row \"wide\": sorting needs more"));
}

TEST_F(SorterTest, DamagedScratchFileIsAnErrorNotAShortResult) {
  Random random(1);
  const auto sorter = MakeSorter(RandomItems(random, 2000));
  const Runs runs = Must(sorter->Finish());
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_.path())) {
    if (!entry.is_regular_file()) continue;
    std::fstream(entry.path()).seekp(static_cast<int64_t>(entry.file_size()) - 9) << "damage";
  }
  std::vector<Item> merged;
  EXPECT_THAT(ErrorText(Merge(runs, {}, merged)), HasSubstr("is damaged at byte"));
}

TEST_F(SorterTest, QuantilesGivePartsOfLikeSize) {
  options_.buffer_size = 4 * kMiB;
  std::vector<Item> items;
  items.reserve(10'000);
  for (int i = 0; i < 10'000; ++i) items.push_back({fmt::format("\1{}{}", i % 10 ? "hot" : "", i)});
  const auto sorter = MakeSorter(items);
  const std::vector<std::string> splits = KeyDistribution(Must(sorter->Finish())).Quantiles(8);
  std::vector<int> sizes(splits.size() + 1);
  for (const Item& item : items)
    ++sizes[std::ranges::upper_bound(splits, item.key) - splits.begin()];
  EXPECT_EQ(sizes.size(), 8);
  EXPECT_THAT(sizes, testing::Each(testing::AllOf(testing::Gt(1100), testing::Lt(1500))));
}

TEST(Fragment, CellsKeepWhatTheyAnnounce) {
  const Buffer bytes("rowvaluetags");
  const PaddedView value = bytes.view().Skip(3).First(5);
  const PaddedView tags = bytes.view().Skip(8);
  Buffer memory;
  FragmentWriter writer(memory.Room(FragmentWriter::MaxSize(30, 4)), 0, bytes.view().First(3), 1,
                        2);
  writer.Add(value);
  writer.AddAbsent();
  writer.Add({.timestamp = -7, .type = CellType::kDelete, .tags = tags},
             cell_flags::kTimestamp | cell_flags::kType | cell_flags::kTags);
  writer.Add(value);

  FragmentReader reader(writer.Finish().rest().cells, 5);
  const auto next = [&]() -> std::string {
    RowCell cell;
    if (!reader.Next(cell)) return "absent";
    return fmt::format("{} {} {} {}", cell.timestamp, NameOf(cell.type), std::string(cell.value),
                       std::string(cell.tags));
  };
  EXPECT_EQ(next(), "5 Put value ");
  EXPECT_EQ(next(), "absent");
  EXPECT_EQ(next(), "-7 Delete  tags");
  EXPECT_EQ(next(), "-7 Delete value tags");
}

}  // namespace
}  // namespace hbulk
