#include "hbulk/count.h"

#include "hfile/testing.h"

namespace hbulk {
namespace {

TEST(Count, CountsRowsOnceAndSumsTheCrcOfEachCell) {
  const TempDir folder;
  Random random(1);
  hfile::OwnedCells all;
  for (const char* family : {"a", "family"}) {
    hfile::OwnedCells cells;
    for (size_t i = 0; i < 600; ++i) {
      cells.push_back({.row = fmt::format("row{:06}", i / 200),
                       .family = family,
                       .qualifier = std::string(i % 200, 'q'),
                       .value = random.Bytes(i % 19)});
    }
    folder.Write(fmt::format("{}/file", family),
                 hfile::MemoryFile::Of({.family = {.name = family}}, cells).bytes);
    all.insert(all.end(), cells.begin(), cells.end());
  }

  for (const std::optional<uint64_t> limit : {std::optional<uint64_t>(), {0}, {2}}) {
    uint64_t checksum = 0;
    for (const hfile::OwnedCell& cell : all) {
      if (cell.row >= fmt::format("row{:06}", limit.value_or(3))) continue;
      checksum +=
          Checksum(ChecksumType::kCrc32, cell.row + cell.family + cell.qualifier + cell.value);
    }
    JobMonitor monitor;
    const CountReport report = Must(
        Count({.source = {.name = folder.path()}, .selection = {.limit = limit}, .checksum = true},
              monitor));
    EXPECT_EQ(report.rows, limit.value_or(3));
    EXPECT_EQ(report.cells, 400 * report.rows);
    EXPECT_EQ(report.checksum, checksum);
  }
}

}  // namespace
}  // namespace hbulk
