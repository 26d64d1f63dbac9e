#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "base/status.h"
#include "hfile/block_encoder.h"

namespace hbulk {

// Shares out the slices of regions among threads, and gets each region's blocks written in order.
//
// A thread keeps to a region of its own while there are any, and so writes as it goes. After that
// threads share regions. One that finishes a slice before its turn leaves the blocks for the thread
// ahead to write, and goes on.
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

  // Writes part of a slice, if it is that slice's turn. With `must`, waits until it is.
  Status WriteSome(Slice slice, Output& output, bool must);

  // Takes the rest of a slice, and leaves `output` empty.
  Status Finish(Slice slice, Output& output);

  // Releases all threads after a failure.
  void Abort();

 private:
  struct Region {
    size_t slices;
    size_t claimed = 0;
    size_t written = 0;
    std::map<size_t, Output> waiting;
  };

  Write write_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Region> regions_;
  size_t regions_begun_ = 0;
  std::vector<Output> spare_;
  bool aborted_ = false;
};

}  // namespace hbulk
