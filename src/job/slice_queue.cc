#include "job/slice_queue.h"

#include <algorithm>

namespace hbulk {

SliceQueue::SliceQueue(const std::vector<size_t>& slices_by_region, size_t max_waiting, Write write)
    : turns_(slices_by_region.size(), max_waiting,
             [this, write = std::move(write)](Turn turn, Output& output, bool ends_turn) {
               const bool last = ends_turn && turn.index + 1 == regions_[turn.stream].slices;
               return write(turn.stream, output, last);
             }) {
  for (const size_t slices : slices_by_region) regions_.push_back({.slices = slices});
}

std::optional<SliceQueue::Slice> SliceQueue::Claim(std::optional<Slice> previous) {
  const std::scoped_lock lock(mutex_);
  const auto unclaimed = [](const Region& region) { return region.slices - region.claimed; };
  size_t region = 0;
  if (previous && unclaimed(regions_[previous->region]) > 0) {
    region = previous->region;
  } else if (regions_begun_ < regions_.size()) {
    region = regions_begun_++;
  } else {
    region = std::ranges::max_element(regions_, {}, unclaimed) - regions_.begin();
  }
  if (aborted_ || unclaimed(regions_[region]) == 0) return std::nullopt;
  return Slice{region, regions_[region].claimed++};
}

Status SliceQueue::WriteSome(Slice slice, Output& output, bool must) {
  return turns_.WriteSome({slice.region, slice.index}, output, must);
}

Status SliceQueue::Finish(Slice slice, Output& output) {
  const size_t families = output.size();
  const Status status = turns_.Finish({slice.region, slice.index}, output);
  output.resize(families);
  return status;
}

void SliceQueue::Abort() {
  turns_.Abort();
  const std::scoped_lock lock(mutex_);
  aborted_ = true;
}

}  // namespace hbulk
