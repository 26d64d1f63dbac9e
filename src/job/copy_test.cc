#include "hbulk/copy.h"

#include <map>
#include <tuple>

#include "hbulk/diff.h"
#include "hfile/testing.h"

namespace hbulk {
namespace {

using hfile::OwnedCell;
using hfile::OwnedCells;

// Rows of few and of very many cells, in one or two families.
OwnedCells RandomTable(Random& random) {
  const std::string families = random.Pick<std::string>({"a", "ab"});
  OwnedCells cells;
  for (size_t row = random.Between(1, 300); row > 0; --row) {
    const std::string key = fmt::format("{:03}{}", row, random.Bytes(random.Between(0, 30)));
    for (size_t i = random.OneIn(100) ? 9000 : random.Between(1, 4); i > 0; --i) {
      cells.push_back({.row = key,
                       .family = random.Bytes(1, families),
                       .qualifier = std::to_string(i / 2),
                       .timestamp = static_cast<int64_t>(i),
                       .value = random.Bytes(random.Between(0, 20), "xy")});
    }
  }
  return cells;
}

void Store(const TempDir& folder, OwnedCells cells) {
  std::ranges::sort(cells, {}, [](const OwnedCell& cell) {
    return std::tuple(cell.row, cell.qualifier, -cell.timestamp);
  });
  std::map<std::string, OwnedCells> families;
  for (const OwnedCell& cell : cells) families[cell.family].push_back(cell);
  for (const auto& [name, own] : families) {
    folder.Write(name + "/file",
                 hfile::MemoryFile::Of({.family = {.name = name, .block_size = kKiB}}, own).bytes);
  }
}

TEST(Copy, GivesTheCellsOfASimpleModel) {
  ForEachSeed(24, [](Random& random) {
    const OwnedCells cells = RandomTable(random);
    const bool rekeys = random.OneIn(2);
    const bool renames = random.OneIn(2);
    const bool filters = random.OneIn(2);
    std::map<std::string, bool> has_column;
    for (const OwnedCell& cell : cells)
      has_column[cell.row] |= cell.family == "a" && cell.qualifier == "1";
    OwnedCells expected;
    for (OwnedCell cell : cells) {
      if (filters && has_column[cell.row]) continue;
      if (rekeys) std::ranges::reverse(cell.row);
      if (renames && cell.family == "a" && cell.qualifier == "0") cell.qualifier = "z";
      expected.push_back(cell);
    }
    if (expected.empty() || !std::ranges::contains(cells, "a", &OwnedCell::family)) return;

    const TempDir source;
    const TempDir model;
    const TempDir target;
    Store(source, cells);
    Store(model, expected);
    CopyOptions options;
    options.source.name = source.path();
    options.to = target.path();
    options.verify = true;
    options.budget.memory = 96 * kMiB;
    options.layout = {.block_size = kKiB, .regions = random.Between(1, 3)};
    if (rekeys) options.changes.key = "reverse(key)";
    if (renames) options.changes.renames = {"a:0=a:z"};
    if (filters) options.selection.where = "a:1 IS NULL";
    JobMonitor monitor;
    const CopyReport report = Must(Copy(options, monitor));
    EXPECT_EQ(report.verification.value_or(Differences()).cells.same, expected.size());

    const DiffReport diff = Must(Diff({.a = {.name = model.path()}, .b = target.path()}, monitor));
    EXPECT_EQ(diff.differences.cells.same, expected.size());
    EXPECT_EQ(diff.differences.differing_cells(), 0);
  });
}

}  // namespace
}  // namespace hbulk
