#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "snapshot/selection.h"
#include "snapshot/slice.h"
#include "snapshot/table_files.h"

namespace hbulk::snapshot {

// Cuts one region into slices, by merging its files' indexes. The block in which a cut falls is
// read for both slices. Not thread-safe.
class RegionSlicer {
 public:
  // Slices grow with the cost of a read, and stay within these sizes where rows allow.
  struct Sizes {
    uint64_t min = 0;
    uint64_t max = 0;
    uint64_t memory = 0;  // What reading one may take.
  };

  // All that is passed must outlive this object, and `meter` its slices too.
  RegionSlicer(const TableDescriptor& table, const RegionFiles& region, const Selection& selection,
               Sizes sizes, std::atomic<uint64_t>& meter);
  ~RegionSlicer();

  // Looks at every selected file, so that one that cannot be read fails before any slice.
  Status Survey();

  bool done() const { return queue_.empty(); }

  // Needs !done(). The slice's size is that of its blocks, and it has no number or ticket
  // yet. Fails if the files that overlap at some row do not fit in memory.
  Result<Slice> Next();

 private:
  struct Lane;

  Status Survey(Lane& lane) const;

  // Adds the lane's block to the slice being built, and finds its next. False if it has none.
  Result<bool> Advance(Lane& lane);
  uint64_t TargetSize() const;
  bool IsFull(size_t files_ended) const;

  // What the lane would add to `memory_` by its next block.
  static uint64_t Growth(const Lane& lane);
  void Recount(Lane& lane);
  Failure TooManyFiles(const Lane& last) const;

  // Ends the slice being built just before the row `stop`.
  std::vector<FilePart> CutAt(const std::string& stop);

  const TableDescriptor& table_;
  const RegionFiles& region_;
  const Selection& selection_;
  const Sizes sizes_;
  std::atomic<uint64_t>& meter_;

  std::vector<Lane> lanes_;    // In the order of a slice's parts.
  std::vector<Lane*> queue_;   // Those with blocks left, as a heap with the lowest row on top.
  std::vector<Lane*> in_use_;  // Those with blocks in the slice being built.
  std::string start_;          // Of that slice.
  uint64_t size_ = 0;          // Of its new blocks.
  uint64_t min_size_ = 0;      // That makes up for those that it reads again.
  uint64_t memory_ = 0;        // Of all lanes.
};

}  // namespace hbulk::snapshot
