#include "fs/glob.h"

#include "base/testing.h"
#include "fs/local.h"

namespace hbulk {
namespace {

using testing::ElementsAre;

class GlobTest : public testing::Test {
 protected:
  GlobTest() {
    for (const char* name : {"a/2.csv", "a/1.csv", "a/_SUCCESS", "a/.1.csv.crc", "a/sub/3.tsv",
                             "a/_tmp/4.csv", "b/1.csv", "c/[x].csv", "c/x.csv"}) {
      folder_.Write(name, "x");
    }
  }

  Result<std::vector<std::string>> Find(std::string_view pattern) const {
    std::vector<std::string> names;
    for (const FileStatus& file : TRY(FindFiles({LocalFileSystem(), folder_ / pattern}))) {
      names.push_back(file.path.substr(folder_.path().size() + 1));
    }
    return names;
  }

  TempDir folder_;
};

TEST_F(GlobTest, DirectoryGivesAllButHiddenFilesInOrder) {
  EXPECT_THAT(Must(Find("a")), ElementsAre("a/1.csv", "a/2.csv", "a/sub/3.tsv"));
}

TEST_F(GlobTest, PatternsMatchAtAnyLevel) {
  EXPECT_THAT(Must(Find("*/1.csv")), ElementsAre("a/1.csv", "b/1.csv"));
  EXPECT_THAT(Must(Find("{b,c}/?.csv")), ElementsAre("b/1.csv", "c/x.csv"));
  EXPECT_THAT(Must(Find("a/*")), ElementsAre("a/1.csv", "a/2.csv", "a/sub/3.tsv"));
  EXPECT_THAT(Must(Find("a/_t*")), ElementsAre("a/_tmp/4.csv"));
}

TEST_F(GlobTest, PathThatExistsIsNotAPattern) {
  EXPECT_THAT(Must(Find("c/[x].csv")), ElementsAre("c/[x].csv"));
}

TEST_F(GlobTest, NoMatchIsAnError) {
  EXPECT_THAT(ErrorText(Find("a/*.json")), testing::HasSubstr("a/*.json does not exist"));
}

}  // namespace
}  // namespace hbulk
