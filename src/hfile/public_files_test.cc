// Files that other people's HBase wrote, from a collection beside the repository.
#include <filesystem>
#include <set>

#include "fs/local.h"
#include "hfile/testing.h"

namespace hbulk::hfile {
namespace {

namespace stdfs = std::filesystem;

class PublicFiles : public testing::Test {
 protected:
  void SetUp() override {
    if (!stdfs::exists(root)) GTEST_SKIP() << root << " is absent";
  }

  static Reader OpenAndCheck(const stdfs::path& path) {
    Reader reader = Must(Reader::Open({LocalFileSystem(), path}, stdfs::file_size(path)));
    JobMonitor monitor;
    EXPECT_EQ(ErrorText(Check(reader, monitor)), "no error");
    return reader;
  }

  std::vector<Reader> Archive(const std::string& folder) const {
    std::vector<Reader> readers;
    for (const auto& entry : stdfs::recursive_directory_iterator(root / folder)) {
      if (entry.is_regular_file() && !IsHidden(entry.path().native())) {
        readers.push_back(OpenAndCheck(entry.path()));
      }
    }
    return readers;
  }

  Reader Hudi(std::string_view name) const {
    return OpenAndCheck(root / fmt::format("hudi-rs/hfile/hudi_1_0_hbase_{}.hfile", name));
  }

  const stdfs::path root = stdfs::path(HBULK_SOURCE_DIR) / "../shared/data/public";
};

TEST_F(PublicFiles, HudiFilesHoldTheirStatedRows) {
  struct Facts {
    std::string name;
    size_t rows;
    uint32_t levels = 1;
    std::string infix;
    std::string suffix;
  };
  const std::string large = std::string(100, 'a') + "-";
  for (const Facts& facts :
       std::vector<Facts>{{"2_4_9_16KB_NONE_5000", 5000},
                          {"2_4_9_64KB_NONE_5000", 5000},
                          {"2_4_9_16KB_GZ_20000", 20000},
                          {"2_4_9_512KB_GZ_20000", 20000},
                          {"2_4_9_no_entry", 0},
                          {"2_4_13_16KB_GZ_20000_fake_first_key", 20000, 1, "", "-abcdefghij"},
                          {"2_4_13_1KB_GZ_20000_large_keys", 20000, 2, large},
                          {"2_4_13_1KB_GZ_10000_large_keys_deep_index", 10000, 3, large}}) {
    SCOPED_TRACE(facts.name);
    const Reader reader = Hudi(facts.name);
    EXPECT_EQ(reader.trailer().index_levels(), facts.levels);
    const OwnedCells cells = Must(Drain(Scanner(reader)));
    ASSERT_EQ(cells.size(), facts.rows);
    for (size_t i = 0; i < cells.size(); i += 97) {
      const OwnedCell expected{
          .row = fmt::format("hudi-key-{}{:09}{}", facts.infix, i, facts.suffix),
          .family = "",
          .qualifier = "",
          .timestamp = kLatestTimestamp,
          .value = fmt::format("hudi-value-{:09}", i)};
      ASSERT_EQ(cells[i], expected);
      ASSERT_EQ(Must(ReadRow(reader, expected.row)), OwnedCells{expected});
    }
  }
}

TEST_F(PublicFiles, ASeekLandsOnTheFirstOfEqualKeys) {
  const Reader reader = Hudi("2_4_9_16KB_GZ_200_20_non_unique");
  EXPECT_EQ(reader.cells(), 4200);
  for (int i = 0; i < 200; ++i) {
    const OwnedCells cells = Must(ReadRow(reader, fmt::format("hudi-key-{:09}", i)));
    ASSERT_EQ(cells.size(), 21);
    EXPECT_EQ(cells.front().value, fmt::format("hudi-value-{:09}", i));
    EXPECT_EQ(cells.back().value, cells.front().value + "_19");
  }
}

TEST_F(PublicFiles, BigtableExportsHoldAHundredRows) {
  using enum Compression;
  for (const auto& [folder, files, minor, codec] :
       {std::tuple("e2e-2022/data/archive/data/default/test-table", 20, 3, kNone),
        {"e2e-2022/data/archive/data/default/test-snappy-table", 20, 3, kSnappy},
        {"it-2021/data/archive", 9, 0, kNone},
        {"localfs-2021/data/archive", 9, 0, kNone}}) {
    SCOPED_TRACE(folder);
    const std::vector<Reader> readers = Archive(std::string("java-bigtable-hbase/") + folder);
    EXPECT_EQ(readers.size(), files);
    std::set<std::string> rows;
    for (const Reader& reader : readers) {
      EXPECT_EQ(reader.minor_version(), minor);
      EXPECT_EQ(reader.layout().family.compression, codec);
      EXPECT_TRUE(reader.bloom());
      for (const OwnedCell& cell : Must(Drain(Scanner(reader)))) {
        EXPECT_EQ(cell.family + ":" + cell.qualifier, "cf:a");
        EXPECT_EQ(cell.value, fmt::format("value{}", std::stoi(cell.row)));
        EXPECT_TRUE(minor == 0 || cell.timestamp == 1617828990);
        rows.insert(cell.row);
      }
    }
    EXPECT_EQ(rows.size(), 100);
  }
}

TEST_F(PublicFiles, PhoenixFilesHoldTheirCountedCells) {
  std::multiset<size_t> counts;
  std::set<std::string> rows;
  for (const Reader& reader : Archive("phoenix/snapshots47/SYSTEM.CATALOG_SNAPSHOT/archive")) {
    EXPECT_EQ(reader.layout().family.name, "0");
    EXPECT_EQ(reader.layout().family.encoding, BlockEncoding::kFastDiff);
    const OwnedCells cells = Must(Drain(Scanner(reader)));
    counts.insert(cells.size());
    for (const OwnedCell& cell : cells) rows.insert(cell.row);
  }
  EXPECT_THAT(counts, testing::ElementsAre(10, 48, 1457));
  EXPECT_THAT(rows, testing::Contains(testing::HasSubstr("VIEWTEST")));

  const std::vector<Reader> results = Archive("phoenix/index-tool-result/archive");
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(Must(Drain(Scanner(results[0]))).size(), 26);
  EXPECT_TRUE(results[0].bloom());
}

}  // namespace
}  // namespace hbulk::hfile
