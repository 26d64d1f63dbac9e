// The input is an HFile. It is scanned as two of a region's files, so that they share every row.
#include "hfile/fuzz_seeds.h"
#include "snapshot/scan_testing.h"

using namespace hbulk;
using namespace hbulk::snapshot;

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  hfile::AddHFileSeeds();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static TestTable table({{.name = "cf", .max_versions = 2, .mob = true}});
  std::filesystem::remove((table.root() / "f").path);  // Overwriting a file waits for the disk.
  const StoreFile file =
      table.Write("f", hfile::MemoryFile{.bytes = std::string(fuzzing::Input(data, size))});
  table.files.regions[0].stores[0] = {file};
  const Result<OwnedCells> whole = table.Read();

  table.files.regions[0].stores[0] = {file, file};
  const Result<OwnedCells> sliced = table.Read({}, {.slice_size = 1});
  if (whole && sliced) EXPECT_EQ(*whole, *sliced);
  std::ignore = table.Read({.ranges = {{"a", "aa"}, {"\x80", ""}}});
  fuzzing::Require(!testing::Test::HasFailure(),
                   "slices come in order, and they and copies change nothing");
  return 0;
}
