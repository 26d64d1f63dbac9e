#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "base/status.h"
#include "hfile/block_encoder.h"
#include "job/turn_queue.h"

namespace hbulk {

// Shares out the slices of regions among threads, and gets each region's blocks written in order.
//
// A thread keeps to a region of its own while there are any, and so writes as it goes. After that
// threads share regions, and take turns.
class SliceQueue {
 public:
  struct Slice {
    size_t region;
    size_t index;
  };
  using Output = std::vector<hfile::BlockBatch>;  // One for each family.

  // Writes and clears `output`. Never called twice at once for one region.
  using Write = std::function<Status(size_t region, Output& output, bool last)>;

  // At most `max_waiting` outputs wait for their turn, beside those that threads are filling.
  SliceQueue(const std::vector<size_t>& slices_by_region, size_t max_waiting, Write write);

  std::optional<Slice> Claim(std::optional<Slice> previous);

  // As in TurnQueue.
  Status WriteSome(Slice slice, Output& output, bool must);
  Status Finish(Slice slice, Output& output);
  void Abort();

 private:
  struct Region {
    size_t slices;
    size_t claimed = 0;
  };

  TurnQueue<Output> turns_;
  std::mutex mutex_;
  std::vector<Region> regions_;
  size_t regions_begun_ = 0;
  bool aborted_ = false;
};

}  // namespace hbulk
