#include "job/slice_queue.h"

#include <algorithm>

#include "base/threads.h"

namespace hbulk {

SliceQueue::SliceQueue(const std::vector<size_t>& slices_by_region, size_t max_waiting, Write write)
    : write_(std::move(write)), spare_(max_waiting) {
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
  {
    std::unique_lock lock(mutex_);
    const auto its_turn = [&] { return regions_[slice.region].written == slice.index; };
    changed_.wait(lock, [&] { return aborted_ || !must || its_turn(); });
    if (aborted_) return PeerFailed();
    if (!its_turn()) return {};
  }
  return write_(slice.region, output, /*last=*/false);
}

Status SliceQueue::Finish(Slice slice, Output& output) {
  std::unique_lock lock(mutex_);
  Region& region = regions_[slice.region];
  changed_.wait(lock, [&] { return aborted_ || region.written == slice.index || !spare_.empty(); });
  if (aborted_) return PeerFailed();
  if (region.written != slice.index) {
    spare_.back().resize(output.size());
    region.waiting[slice.index] = std::exchange(output, std::move(spare_.back()));
    spare_.pop_back();
    return {};
  }
  while (true) {
    const bool last = region.written + 1 == region.slices;
    lock.unlock();
    TRY(write_(slice.region, output, last));
    lock.lock();
    changed_.notify_all();
    auto next = region.waiting.extract(++region.written);
    if (!next) return {};
    spare_.push_back(std::exchange(output, std::move(next.mapped())));
  }
}

void SliceQueue::Abort() {
  const std::scoped_lock lock(mutex_);
  aborted_ = true;
  changed_.notify_all();
}

}  // namespace hbulk
