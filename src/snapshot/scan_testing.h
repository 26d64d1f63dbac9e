// Tables on the local disk, for the tests of reading.
#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "fs/local.h"
#include "hfile/testing.h"
#include "snapshot/slice_scanner.h"

namespace hbulk::snapshot {

using hfile::OwnedCell;
using hfile::OwnedCells;

class TestTable {
 public:
  // It has one region, until Split.
  explicit TestTable(std::vector<FamilySettings> families) {
    files.regions.push_back({.stores = std::vector<std::vector<StoreFile>>(families.size())});
    files.descriptor.families = std::move(families);
  }

  // Writes sorted cells of one family to `path`, in this table's folder.
  StoreFile Write(const std::string& path, const OwnedCells& cells) const {
    const FamilySettings* family = files.descriptor.FindFamily(cells.front().family);
    const hfile::Layout layout{
        .family = family != nullptr ? *family : FamilySettings{.name = cells.front().family},
        .tags = true};
    return Write(path, hfile::MemoryFile::Of(layout, cells));
  }

  StoreFile Write(const std::string& path, const hfile::MemoryFile& file) const {
    return {.name = std::string(BaseName(path)),
            .places = {{LocalFileSystem(), folder_.Write(path, file.bytes)}},
            .size = file.bytes.size()};
  }

  // Adds a file to the first region, as a bulk load that is later than all before.
  StoreFile& Load(const OwnedCells& cells, size_t family = 0) {
    std::vector<StoreFile>& store = files.regions.front().stores[family];
    return store.emplace_back(Write(fmt::format("f_SeqId_{}_", 2 * ++loads_), cells));
  }

  // Makes two regions of the first, which refer to halves of its files.
  void Split(const std::string& row) {
    files.regions.insert(files.regions.begin(), RegionFiles(files.regions.front()));
    files.regions[0].stop_row = files.regions[1].start_row = row;
    for (size_t side = 0; side < 2; ++side) {
      for (std::vector<StoreFile>& store : files.regions[side].stores) {
        for (StoreFile& file : store) {
          file.half = side == 0 ? StoreFile::Half::kBottom : StoreFile::Half::kTop;
          file.split_row = row;
        }
      }
    }
  }

  Location root() const { return {LocalFileSystem(), folder_.path()}; }

  Result<OwnedCells> Read(const Selection& selection = {}, const ScanBudget& budget = {}) {
    const auto plan = TRY(ScanPlan::Make(files, selection, budget));
    SliceScanner scanner(*plan);
    OwnedCells all;
    for (slices = 0;; ++slices) {
      std::optional<Slice> slice = TRY(plan->Next());
      if (!slice) break;
      EXPECT_EQ(slice->number, slices);
      scanner.Start(*std::move(slice));
      const OwnedCells cells = TRY(hfile::Drain(scanner));
      EXPECT_TRUE(all.empty() || cells.empty() || all.back().row < cells.front().row);
      all.insert(all.end(), cells.begin(), cells.end());
    }
    bytes_read = plan->bytes_read();
    total_bytes = plan->total_bytes();
    return all;
  }

  TableFiles files;

  // Of the last Read.
  uint64_t slices = 0;
  uint64_t bytes_read = 0;
  uint64_t total_bytes = 0;

 private:
  TempDir folder_;
  int loads_ = 0;
};

}  // namespace hbulk::snapshot
