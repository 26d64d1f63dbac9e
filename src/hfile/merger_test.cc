#include "hfile/merger.h"

#include "fs/local.h"
#include "hfile/testing.h"

namespace hbulk::hfile {
namespace {

TEST(Merger, OrdersOverlappingFilesAndKeepsEqualKeysInInputOrder) {
  ForEachSeed(40, [](Random& random) {
    const TempDir folder;
    std::vector<MergeInput> inputs;
    OwnedCells all;
    uint64_t bytes = 0;
    for (size_t i = random.Between(0, 6); i > 0; --i) {
      const Layout layout = RandomLayout(random);
      OwnedCells cells = RandomCells(random, layout, random.Pick({1, 10, 200}));
      const std::string prefix = random.Pick({"", "", "b"});
      for (OwnedCell& cell : cells) cell.row.insert(0, prefix);
      const MemoryFile file = MemoryFile::Of(layout, cells);
      const std::string path = folder.Write(std::to_string(i), file.bytes);
      inputs.push_back({{LocalFileSystem(), path}, file.bytes.size(), cells.front().row});
      all.append_range(cells);
      bytes += file.bytes.size();
    }
    std::ranges::stable_sort(all, {}, &OwnedCell::key);
    Merger merger(inputs);
    EXPECT_EQ(Must(Drain(merger)), all);
    EXPECT_EQ(merger.bytes_passed(), bytes);
  });
}

}  // namespace
}  // namespace hbulk::hfile
