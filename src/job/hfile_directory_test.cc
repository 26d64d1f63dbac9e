#include "job/hfile_directory.h"

#include "fs/local.h"
#include "hfile/testing.h"

namespace hbulk {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class HFileDirectoryTest : public testing::Test {
 protected:
  Result<HFileDirectory> List(std::string_view below = "") const {
    return ListHFiles(Must(Resolver({}).Resolve(folder / below)));
  }

  std::vector<std::string> Names(std::string_view below = "") const {
    std::vector<std::string> names;
    for (const ListedHFile& file : Must(List(below)).files) {
      names.push_back(
          fmt::format("{}:{}:{}", file.family, BaseName(file.location.path), file.size));
    }
    return names;
  }

  void Record(const Manifest& manifest) const {
    Must(WriteManifest({LocalFileSystem(), folder.path()}, manifest));
  }

  TempDir folder;
};

TEST_F(HFileDirectoryTest, ListsAnotherProgramsOutputWithoutItsHiddenFiles) {
  for (const char* name : {"a/1", "a/.1.crc", "a/_tmp/3", "b/2", "_SUCCESS", "_logs/x", "README"}) {
    folder.Write(name, "xy");
  }
  EXPECT_THAT(Names(), ElementsAre("a:1:2", "b:2:2"));
  EXPECT_THAT(Names("a"), ElementsAre(":1:2"));
  EXPECT_THAT(Names("b/2"), ElementsAre(":2:2"));
}

TEST_F(HFileDirectoryTest, HoldsFilesToTheManifest) {
  Record({{.family = "b", .name = "2", .size = 2}, {.family = "_a", .name = "1", .size = 1}});
  folder.Write("_a/1", "x");
  EXPECT_THAT(ErrorText(List()), HasSubstr("b/2 is missing"));
  folder.Write("b/2", "x");
  EXPECT_THAT(ErrorText(List()), HasSubstr("b/2 has 1 bytes, but _manifest.json records 2"));
  folder.Write("b/2", "xy");
  EXPECT_THAT(Names(), ElementsAre("b:2:2", "_a:1:1"));
  folder.Write("c/3", "x");
  EXPECT_THAT(ErrorText(List()), HasSubstr("c/3 is not named in _manifest.json"));
}

TEST_F(HFileDirectoryTest, RefusesAnUnfinishedJob) {
  folder.Write("a/1", "x");
  folder.Write("_building-1/b/2", "x");
  EXPECT_THAT(ErrorText(List()), HasSubstr("has not finished"));
}

TEST_F(HFileDirectoryTest, IsEmptyOnlyIfAJobSaysSo) {
  EXPECT_THAT(ErrorText(List()), HasSubstr("holds no HFiles"));
  folder.Write("theirs/_SUCCESS", "");
  EXPECT_THAT(Names("theirs"), ElementsAre());
  Record({});
  EXPECT_THAT(Names(), ElementsAre());
}

TEST_F(HFileDirectoryTest, ExplainsPathsThatAreNotWhatTheySeem) {
  EXPECT_THAT(ErrorText(List("absent")), HasSubstr("absent does not exist"));
  folder.Write("table/region/a/1", "x");
  EXPECT_THAT(ErrorText(List("table")), HasSubstr("region/a is a directory"));
  folder.Write("table/region/2",
               hfile::MemoryFile::Of(hfile::SmallBlocks(), hfile::EvenRows(1)).bytes);
  EXPECT_THAT(ErrorText(List("table/region")), HasSubstr("outside the family directories"));
}

}  // namespace
}  // namespace hbulk
