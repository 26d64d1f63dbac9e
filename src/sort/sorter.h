#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "hbulk/monitor.h"
#include "sort/key_sampler.h"
#include "sort/merger.h"
#include "sort/scratch_space.h"
#include "sort/sort_buffer.h"
#include "sort/spilled_run.h"

namespace hbulk {

struct SortOptions {
  size_t lanes = 1;        // One for each thread that adds fragments.
  size_t buffer_size = 0;  // Of each lane. After a spill, half of it serves a lane's merge.
  size_t index_size = 0;   // For the indexes of all spilled runs, and samples.
  size_t max_open_runs = 0;
  ScratchSpace* scratch = nullptr;

  // Running out of scratch space is then no error: see Sorter::overflowed().
  bool may_overflow = false;
};

struct SpillStats {
  uint64_t runs = 0;
  uint64_t bytes = 0;  // Written to scratch files, merges between them included.
};

// Sorts any amount of fragments in fixed memory. Each lane fills its own buffer, and spills it as
// a run when it is full.
class Sorter {
 public:
  static Result<std::unique_ptr<Sorter>> Make(const SortOptions& options, JobMonitor& monitor);

  // Where a lane may write a fragment of at most `size` bytes, to Commit() next.
  Result<char*> Room(size_t lane, size_t size) {
    Lane& own = lanes_[lane];
    if (char* room = own.discarding ? nullptr : own.buffer->Room(size)) [[likely]] {
      return room;
    }
    return MakeRoom(own, size);
  }

  void Commit(size_t lane, Fragment fragment) {
    if (!Wants(fragment.key())) return;
    Lane& own = lanes_[lane];
    own.sampler.Add(fragment);
    if (!own.discarding) own.buffer->Commit(fragment);
  }

  // Ends the input. Returns runs, few enough for every lane to merge them at once.
  Result<Runs> Finish();

  // Ends the input, calls `Status visit(Fragment)` on each in order, and starts afresh.
  template <typename Visit>
  Status Drain(Visit visit);

  // Starts afresh. Fragments outside `wanted` are dropped from then on.
  void Restart(const KeyRange& wanted = {});

  // Whether the scratch space ran out. Then fragments were only sampled from there on, and Finish()
  // returned just those that were left in memory.
  bool overflowed() const { return overflowed_; }

  // After an overflow, about how many bytes of fragments would have fitted.
  uint64_t capacity() const { return capacity_; }

  // With `may_overflow`, of all fragments that were wanted, whether they were kept or not.
  std::vector<KeySampler> TakeSamplers();

  SpillStats spill_stats() const { return stats_; }

 private:
  using SpilledRuns = std::vector<std::unique_ptr<SpilledRun>>;

  struct alignas(64) Lane {
    std::unique_ptr<SortBuffer> buffer;
    KeySampler sampler{0};
    bool discarding = false;  // Its buffer is sorted, and takes no more.
    Buffer discarded;
  };

  Sorter(const SortOptions& options, JobMonitor& monitor) : options_(options), monitor_(monitor) {}

  bool Wants(PaddedView key) const {
    return (start_.empty() || Compare(key, start_.view()) >= 0) &&
           (stop_.empty() || Compare(key, stop_.view()) < 0);
  }

  Result<char*> MakeRoom(Lane& lane, size_t size);
  Status Spill(Lane& lane);
  Status WriteRun(const Runs& inputs);
  Status Tolerate(Status status, uint64_t in_memory);
  size_t FanIn() const;
  Status MergeOneLevel(size_t fan_in);

  SortOptions options_;
  JobMonitor& monitor_;
  std::vector<Lane> lanes_;
  Buffer start_;
  Buffer stop_;

  std::mutex mutex_;
  SpilledRuns spilled_;
  SpillStats stats_;
  std::atomic<bool> overflowed_ = false;
  uint64_t capacity_ = 0;
};

template <typename Visit>
Status Sorter::Drain(Visit visit) {
  if (lanes_.size() == 1 && spilled_.empty()) {
    // Spares the many small sorts within rows the cost of setting up a merge.
    SortBuffer& buffer = *lanes_[0].buffer;
    buffer.Sort();
    for (size_t i = 0; i < buffer.size(); ++i) TRY(visit(buffer[i]));
    buffer.Clear();
    return {};
  }
  {
    const KeyRange everything;
    Merger merger = TRY(Merger::Open(TRY(Finish()), everything));
    while (const Fragment fragment = merger.Next()) TRY(visit(fragment));
    TRY(merger.status());
  }
  Restart();
  return {};
}

}  // namespace hbulk
