#include "hbulk/scan.h"

#include "hfile/testing.h"

namespace hbulk {
namespace {

using hfile::MemoryFile;
using hfile::OwnedCell;
using hfile::OwnedCells;

Result<std::string> ScanText(const TempDir& folder, std::optional<uint64_t> limit = {}) {
  std::string text;
  JobMonitor monitor;
  const auto output = [&](std::string_view part) {
    text += part;
    return Status();
  };
  const ScanReport report =
      TRY(Scan({.source = folder.path(), .limit = limit, .output = output}, monitor));
  EXPECT_EQ(report.output_bytes, text.size());
  EXPECT_EQ(report.cells, std::ranges::count(text, '\n'));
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
  EXPECT_EQ(Must(ScanText(folder)), first_row + "r2\tb\tq\t1000\tPut\t\n");
  EXPECT_EQ(Must(ScanText(folder, 1)), first_row);
  EXPECT_EQ(Must(ScanText(folder, 0)), "");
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

TEST(Scan, StopsForADamagedFileAFailedOutputOrACancellation) {
  const TempDir folder;
  AddFile(folder, "cf", hfile::EvenRows(3));
  ScanOptions options{.source = folder.path(), .output = [](std::string_view) -> Status {
                        return Fail(ErrorCode::kIo, "full");
                      }};
  JobMonitor monitor;
  EXPECT_EQ(Scan(options, monitor).error().message, "full");
  folder.Write("cf/cut", "DATABLK*");
  EXPECT_THAT(ErrorText(Scan(options, monitor)), testing::HasSubstr("cf/cut: at byte 8"));
  monitor.Cancel();
  EXPECT_EQ(Scan(options, monitor).error().code, ErrorCode::kCancelled);
}

}  // namespace
}  // namespace hbulk
