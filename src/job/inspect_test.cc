#include "hbulk/inspect.h"

#include "fs/local.h"
#include "hfile/testing.h"
#include "job/manifest.h"

namespace hbulk {
namespace {

using testing::HasSubstr;

class InspectTest : public testing::Test {
 protected:
  InspectReport Run(bool check) const {
    JobMonitor monitor;
    return Must(Inspect({.source = {.name = folder.path()}, .check = check}, monitor));
  }

  const TempDir folder;
  const std::string bytes =
      hfile::MemoryFile::Of(hfile::SmallBlocks(), hfile::EvenRows(50, "\x1B[2J")).bytes;
};

TEST_F(InspectTest, DescribesAFileInTextThatIsSafeToPrint) {
  folder.Write("cf/\x1B", bytes);
  const InspectedFile file = Run(true).files.at(0);
  EXPECT_FALSE(file.fault);
  EXPECT_THAT(file.url, testing::EndsWith("cf/\\x1B"));
  EXPECT_EQ(file.cells, 50);
  EXPECT_EQ(file.last_key, "\\x1B[2J00098/cf:q/1000/Put");
  const auto value = [&](std::string_view name) {
    return std::ranges::find(file.file_info, name, &InspectedFile::Property::name)->value;
  };
  EXPECT_EQ(std::get<std::string>(value("TIMERANGE")), "1000 to 1000");
  EXPECT_EQ(std::get<std::string>(value("LAST_BLOOM_KEY")), "\\x1B[2J00098");
  EXPECT_EQ(std::get<int64_t>(value("EARLIEST_PUT_TS")), 1000);
  EXPECT_TRUE(std::get<bool>(value("MAJOR_COMPACTION_KEY")));
}

TEST_F(InspectTest, ReportsEachFilesFaultAndGoesOn) {
  folder.Write("cf/1", bytes.substr(0, 500));
  folder.Write("cf/2", bytes);
  folder.Write("cf/3", "?" + bytes.substr(1));
  folder.Write("other/4", bytes);
  EXPECT_EQ(Run(false).CountFaults(), 1);

  const InspectReport report = Run(true);
  ASSERT_EQ(report.CountFaults(), 3);
  EXPECT_THAT(report.files[0].fault->message, HasSubstr("cf/1: at byte 500"));
  EXPECT_THAT(report.files[2].fault->message, HasSubstr("cf/3: at byte 0"));
  EXPECT_THAT(report.files[3].fault->message, HasSubstr("the directory is that of \"other\""));
}

TEST_F(InspectTest, ChecksFilesAgainstTheManifest) {
  folder.Write("cf/1", bytes);
  Must(
      WriteManifest({LocalFileSystem(), folder.path()}, {{"cf", "1", bytes.size(), 51, "a", "b"}}));
  EXPECT_THAT(Run(true).files.at(0).fault->message, HasSubstr("not the file of 51 cells"));
}

}  // namespace
}  // namespace hbulk
