#include "hbulk/scan.h"

#include "hfile/testing.h"

namespace hbulk {
namespace {

using hfile::MemoryFile;
using hfile::OwnedCell;
using hfile::OwnedCells;
using testing::HasSubstr;

Result<std::string> ScanText(const TempDir& folder, ScanOptions options = {}) {
  std::string text;
  JobMonitor monitor;
  options.source.name = folder.path();
  options.stream = [&](std::string_view part) {
    text += part;
    return Status();
  };
  TRY(Scan(options, monitor));
  return text;
}

void AddFile(const TempDir& folder, const std::string& family, OwnedCells cells) {
  for (OwnedCell& cell : cells) cell.family = family;
  folder.Write(family + "/" + RandomId(), MemoryFile::Of({.family = {family}}, cells).bytes);
}

TEST(Scan, MergesFamiliesAndLimitsWholeRows) {
  const TempDir folder;
  AddFile(folder, "b", {{.row = "r1", .value = "x\t\\\xFF"}, {.row = "r2"}});
  AddFile(folder, "a", {{.row = "r1", .timestamp = -5, .type = CellType::kDeleteColumn}});
  const std::string first_row =
      "r1\ta\tq\t-5\tDeleteColumn\t\n"
      "r1\tb\tq\t1000\tPut\tx\\x09\\x5C\\xFF\n";
  const auto scan = [&](std::optional<uint64_t> limit) {
    return Must(ScanText(folder, {.selection = {.raw = true, .limit = limit}}));
  };
  EXPECT_EQ(scan({}), first_row + "r2\tb\tq\t1000\tPut\t\n");
  EXPECT_EQ(scan(1), first_row);
  EXPECT_EQ(scan(0), "");
}

TEST(Scan, EscapesEveryByteAtEveryPosition) {
  ForEachSeed(5, [](Random& random) {
    OwnedCells cells = hfile::EvenRows(1000);
    std::string expected;
    for (OwnedCell& cell : cells) {
      cell.value = random.Bytes(random.Between(0, 40), " [ab]~") +
                   random.Bytes(random.Between(0, 2)) + random.Bytes(random.Between(0, 20), "c");
      expected += cell.row + "\tcf\tq\t1000\tPut\t";
      for (const uint8_t byte : cell.value) {
        expected += std::isprint(byte) != 0 && byte != '\\' ? fmt::format("{:c}", byte)
                                                            : fmt::format("\\x{:02X}", byte);
      }
      expected += '\n';
    }
    const TempDir folder;
    AddFile(folder, "cf", cells);
    EXPECT_EQ(Must(ScanText(folder)), expected);
  });
}

TEST(Scan, ColumnsFollowTheSelectionAndThenHBasesOrder) {
  const TempDir folder;
  AddFile(folder, "a",
          {{.row = "r1", .qualifier = "y", .value = "1"},
           {.row = "r2", .qualifier = "x", .value = ""}});
  AddFile(folder, "b", {{.row = "r2", .qualifier = "x", .value = "3"}});
  EXPECT_EQ(Must(ScanText(folder, {.format = "csv"})), "key,a:x,a:y,b:x\nr1,,1,\nr2,\"\",,3\n");
  EXPECT_EQ(Must(ScanText(folder, {.selection = {.select = "b:x,a:y,a,b:z"}, .format = "csv"})),
            "key,b:x,a:y,a:x,b:z\nr1,,1,,\nr2,3,,\"\",\n");
  EXPECT_EQ(Must(ScanText(folder, {.selection = {.limit = 1}, .format = "csv"})),
            "key,a:y\nr1,1\n");
}

TEST(Scan, AColumnThatTheSampleMissesIsStillWritten) {
  const TempDir folder;
  const TempDir target;
  OwnedCells cells = hfile::EvenRows(3000);
  cells.push_back({.row = "zzz", .qualifier = "rare", .value = "v"});
  AddFile(folder, "cf", cells);
  const std::string streamed = Must(ScanText(folder, {.format = "csv"}));
  EXPECT_TRUE(streamed.starts_with("key,cf:q,cf:rare\n") && streamed.ends_with("zzz,,v\n"));
  Must(ScanText(folder, {.to = target / "rows.csv"}));
  EXPECT_EQ(target.Read("rows.csv"), streamed);
  Must(ScanText(folder, {.selection = {.types = {"rare=string"}}, .to = target / "typed.csv"}));
  EXPECT_EQ(target.Read("typed.csv"), streamed);
}

TEST(Scan, StopsForADamagedFileAFailedOutputOrACancellation) {
  const TempDir folder;
  AddFile(folder, "cf", hfile::EvenRows(3));
  ScanOptions options{.source = {.name = folder.path()}, .stream = [](std::string_view) -> Status {
                        return Fail(ErrorCode::kIo, "full");
                      }};
  JobMonitor monitor;
  EXPECT_EQ(Scan(options, monitor).error().message, "full");
  folder.Write("cf/cut", "DATABLK*");
  EXPECT_THAT(ErrorText(Scan(options, monitor)), HasSubstr("cf/cut: at byte 8"));
  monitor.Cancel();
  EXPECT_EQ(Scan(options, monitor).error().code, ErrorCode::kCancelled);
}

}  // namespace
}  // namespace hbulk
