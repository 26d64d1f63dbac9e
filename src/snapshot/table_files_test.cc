#include "snapshot/table_files.h"

#include <ranges>

#include "fs/local.h"
#include "hfile/testing.h"
#include "snapshot/manifest.h"
#include "snapshot/root_layout.h"

namespace hbulk::snapshot {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// The local disk, behaving as WebHDFS does: opening is free, and each read finds the file by name.
class ByName final : public FileSystem {
 public:
  int stats = 0;

  std::string Url(std::string_view path) const override { return std::string(path); }
  size_t GoodReadSize() const override { return kKiB; }
  Result<std::optional<FileStatus>> Stat(const std::string& path) override {
    ++stats;
    return LocalFileSystem()->Stat(path);
  }
  Result<std::unique_ptr<ReadableFile>> Open(const std::string& path) override {
    return std::make_unique<File>(path);
  }
  MOCK_METHOD(Result<std::vector<FileStatus>>, List, (const std::string&), (override));
  MOCK_METHOD(Result<std::unique_ptr<WritableFile>>, Create, (const std::string&, Durability),
              (override));
  MOCK_METHOD(Status, MakeDirectory, (const std::string&, Access), (override));
  MOCK_METHOD(Status, Rename, (const std::string&, const std::string&), (override));
  MOCK_METHOD(Status, Remove, (const std::string&), (override));

 private:
  struct File final : ReadableFile {
    explicit File(std::string name) : path(std::move(name)) {}
    Status ReadAt(uint64_t offset, std::span<char> out) override {
      return TRY(LocalFileSystem()->Open(path))->ReadAt(offset, out);
    }
    std::string path;
  };
};

class StoreFileTest : public testing::Test {
 protected:
  const TempDir folder_;
  const std::shared_ptr<ByName> fs_ = std::make_shared<ByName>();
  const Location root_{fs_, folder_.path()};
  const std::string bytes_ = hfile::MemoryFile::Of(hfile::SmallBlocks(), hfile::EvenRows(50)).bytes;
  StoreFile file_{.places = {root_ / "data", root_ / "tmp", root_ / "archive"},
                  .size = bytes_.size()};
};

TEST_F(StoreFileTest, IsFoundInItsLastPlaceWithoutAStat) {
  folder_.Write("archive", bytes_);
  EXPECT_EQ(Must(OpenStoreFile(file_)).source().url, folder_ / "archive");
  EXPECT_EQ(fs_->stats, 0);
  file_.size = 0;
  EXPECT_EQ(Must(OpenStoreFile(file_)).cells(), 50);
  EXPECT_EQ(Must(SizeOf(file_)), bytes_.size());
}

TEST_F(StoreFileTest, IsFollowedWhileItIsRead) {
  folder_.Write("data", bytes_);
  const hfile::Reader reader = Must(OpenStoreFile(file_));
  std::string read(bytes_.size(), '\0');
  std::filesystem::rename(folder_ / "data", folder_ / "archive");
  Must(reader.source().file->ReadAt(0, read));
  EXPECT_EQ(read, bytes_);
  std::filesystem::remove(folder_ / "archive");
  EXPECT_THAT(ErrorText(reader.source().file->ReadAt(0, read)), HasSubstr("data is missing"));
}

TEST_F(StoreFileTest, AMissingOrShortFileIsNamed) {
  EXPECT_THAT(ErrorText(OpenStoreFile(file_)),
              AllOf(HasSubstr("data is missing"), HasSubstr(folder_ / "archive")));
  folder_.Write("tmp", bytes_.substr(0, 700));
  EXPECT_THAT(ErrorText(OpenStoreFile(file_)), HasSubstr("tmp: at byte 700: the file ends"));
}

TEST_F(StoreFileTest, AMobFileIsSoughtUnderTheTableThatItsCellNames) {
  TableFiles table{.descriptor = {.name = {"default", "clone"}}};
  EXPECT_THAT(ErrorText(FindMobFile(table, "f", "", "x")), HasSubstr("Read the table"));
  table.root = root_;
  const std::string tail = "data/ns/t/" + EncodeRegionName({"ns", "t"}, ".mob", 0) + "/f/x";
  const StoreFile file = Must(FindMobFile(table, "f", "ns:t", "x"));
  EXPECT_EQ(file.places.at(0).path, folder_ / ("mobdir/" + tail));
  EXPECT_EQ(file.places.at(1).path, folder_ / ("archive/" + tail));
  EXPECT_FALSE(FindMobFile(table, "f", "ns:t", "../x"));
}

// "TABLE: REGIONS regions, FILES files, CELLS cells", by the files' trailers.
std::string Summary(const Location& root, std::string_view name) {
  const TableFiles table = Must(ReadSnapshot(root, Must(ReadSnapshotInfo(root, name)), {}));
  size_t files = 0;
  uint64_t cells = 0;
  for (const RegionFiles& region : table.regions) {
    for (const StoreFile& file : region.stores | std::views::join) {
      ++files;
      cells += Must(OpenStoreFile(file)).cells();
    }
  }
  return fmt::format("{}: {} regions, {} files, {} cells", table.descriptor.name.ToString(),
                     table.regions.size(), files, cells);
}

TEST(PublicSnapshots, HaveTheFilesThatTheirManifestsName) {
  const Location data{LocalFileSystem(), HBULK_SOURCE_DIR "/../shared/data/public"};
  if (!std::filesystem::exists(data.path)) GTEST_SKIP() << data.path << " is absent";
  const Location bigtable = data / "java-bigtable-hbase";
  EXPECT_EQ(Summary(bigtable / "e2e-2022/data", "test-snapshot"),
            "test-table: 10 regions, 10 files, 100 cells");
  EXPECT_EQ(Summary(bigtable / "e2e-2022/data", "test-snappy-snapshot"),
            "test-snappy-table: 10 regions, 10 files, 100 cells");
  for (const char* root : {"it-2021/data", "localfs-2021/data"}) {
    EXPECT_EQ(Summary(bigtable / root, "test-snapshot"), "test: 10 regions, 9 files, 100 cells");
  }
  EXPECT_EQ(Summary(data / "phoenix/index-tool-result", "phoenixtoolresultsnapshot"),
            "PHOENIX_INDEX_TOOL_RESULT: 1 regions, 1 files, 26 cells");
  const auto system = [&](const std::string& table) {
    return Summary(data / "phoenix/snapshots47" / (table + "_SNAPSHOT"), table + "_SNAPSHOT");
  };
  EXPECT_EQ(system("SYSTEM.CATALOG"), "SYSTEM.CATALOG: 1 regions, 3 files, 1515 cells");
  for (const std::string table : {"SYSTEM.FUNCTION", "SYSTEM.SEQUENCE", "SYSTEM.STATS"}) {
    EXPECT_EQ(system(table), table + ": 1 regions, 0 files, 0 cells");
  }
}

}  // namespace
}  // namespace hbulk::snapshot
