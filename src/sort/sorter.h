#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "fs/scoped_directory.h"
#include "hbulk/monitor.h"
#include "sort/merger.h"
#include "sort/sort_buffer.h"
#include "sort/spilled_run.h"

namespace hbulk {

struct SortOptions {
  size_t lanes = 1;        // One for each thread that adds fragments.
  size_t buffer_size = 0;  // Of each lane. After a spill, half of it serves a lane's merge.
  size_t index_size = 0;   // For the indexes of all spilled runs.
  size_t max_open_runs = 0;
  Location spill_directory;
};

struct SpillStats {
  uint64_t runs = 0;
  uint64_t bytes = 0;  // Written to scratch files, merges between them included.
};

// Sorts any amount of fragments in fixed memory. Each lane fills its own buffer, and spills it as
// a run when it is full. Scratch files last as long as this object.
class Sorter {
 public:
  static Result<std::unique_ptr<Sorter>> Make(SortOptions options, JobMonitor& monitor);

  // Where a lane may write a fragment of at most `size` bytes, to Commit() next.
  Result<char*> Room(size_t lane, size_t size) {
    if (char* room = buffers_[lane]->Room(size)) [[likely]] {
      return room;
    }
    return SpillForRoom(*buffers_[lane], size);
  }
  void Commit(size_t lane, Fragment fragment) { buffers_[lane]->Commit(fragment); }

  // Ends the input. Returns runs, few enough for every lane to merge them at once.
  Result<Runs> Finish();

  // Ends the input, calls `Status visit(Fragment)` on each in order, and starts afresh.
  template <typename Visit>
  Status Drain(Visit visit);

  SpillStats spill_stats() const { return stats_; }

 private:
  using SpilledRuns = std::vector<std::unique_ptr<SpilledRun>>;

  Sorter(SortOptions options, JobMonitor& monitor)
      : options_(std::move(options)), monitor_(monitor) {}

  Result<char*> SpillForRoom(SortBuffer& buffer, size_t size);
  Status Spill(SortBuffer& buffer);
  Status WriteRun(const Runs& inputs);
  Result<Location> NewRunLocation();
  size_t FanIn() const;
  Status MergeOneLevel(size_t fan_in);
  void Reset();

  SortOptions options_;
  JobMonitor& monitor_;
  std::vector<std::unique_ptr<SortBuffer>> buffers_;

  std::mutex mutex_;
  std::optional<ScopedDirectory> scratch_;
  SpilledRuns spilled_;
  SpillStats stats_;
};

template <typename Visit>
Status Sorter::Drain(Visit visit) {
  if (buffers_.size() == 1 && spilled_.empty()) {
    // Spares the many small sorts within rows the cost of setting up a merge.
    SortBuffer& buffer = *buffers_[0];
    buffer.Sort();
    for (size_t i = 0; i < buffer.size(); ++i) TRY(visit(buffer[i]));
  } else {
    const KeyRange everything;
    Merger merger = TRY(Merger::Open(TRY(Finish()), everything));
    while (const Fragment fragment = merger.Next()) TRY(visit(fragment));
    TRY(merger.status());
  }
  Reset();
  return {};
}

}  // namespace hbulk
