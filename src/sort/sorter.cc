#include "sort/sorter.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/strings.h"
#include "base/threads.h"

namespace hbulk {
namespace {

constexpr size_t kMaxSamplesSize = 4 * kMiB;

}  // namespace

Result<std::unique_ptr<Sorter>> Sorter::Make(const SortOptions& options, JobMonitor& monitor) {
  std::unique_ptr<Sorter> sorter(new Sorter(options, monitor));
  while (sorter->lanes_.size() < options.lanes) {
    sorter->lanes_.push_back({TRY(SortBuffer::Make(options.buffer_size))});
  }
  sorter->Restart();
  return sorter;
}

void Sorter::Restart(const KeyRange& wanted) {
  const size_t samples_size =
      options_.may_overflow ? std::min(options_.index_size / 4, kMaxSamplesSize) : 0;
  for (Lane& lane : lanes_) {
    lane.buffer->Clear();
    lane.sampler = KeySampler(samples_size / lanes_.size());
    lane.discarding = false;
  }
  start_.Assign(wanted.start);
  stop_.Assign(wanted.stop.value_or(""));
  spilled_.clear();
  overflowed_ = false;
}

std::vector<KeySampler> Sorter::TakeSamplers() {
  std::vector<KeySampler> samplers;
  samplers.reserve(lanes_.size());
  for (Lane& lane : lanes_) samplers.push_back(std::exchange(lane.sampler, KeySampler(0)));
  return samplers;
}

Result<char*> Sorter::MakeRoom(Lane& lane, size_t size) {
  TRY(Spill(lane));
  if (lane.discarding) return lane.discarded.Room(size);
  if (char* room = lane.buffer->Room(size)) return room;
  return Fail(ErrorCode::kBadInput, "a record of {} does not fit the sort buffer", FormatSize(size))
      .Advise("Raise --memory, or lower --threads.");
}

Status Sorter::Spill(Lane& lane) {
  SortBuffer& buffer = *lane.buffer;
  if (lane.discarding || buffer.size() == 0) return {};
  buffer.Sort();
  if (!overflowed_) TRY(Tolerate(WriteRun({&buffer}), lanes_.size() * buffer.bytes()));
  lane.discarding = overflowed_;
  if (!lane.discarding) buffer.Clear();
  return {};
}

// Turns a lack of scratch space into an overflow. `in_memory` bytes would need none.
Status Sorter::Tolerate(Status status, uint64_t in_memory) {
  if (status || status.error().code != ErrorCode::kOverBudget || !options_.may_overflow) {
    return status;
  }
  const std::scoped_lock lock(mutex_);
  if (overflowed_.exchange(true)) return {};
  capacity_ = 0;
  for (const auto& run : spilled_) capacity_ += run->bytes();
  capacity_ = std::max(capacity_, in_memory);
  return {};
}

Status Sorter::WriteRun(const Runs& inputs) {
  if (options_.scratch->limit() == 0) return options_.scratch->Full();
  const KeyRange everything;
  Merger merger = TRY(Merger::Open(inputs, everything));
  // Half of the allowance is for indexes being written, and half for finished ones.
  const size_t allowance = options_.index_size / 2;
  auto run = TRY(SpilledRun::Write(merger, TRY(options_.scratch->NewFile()),
                                   allowance / options_.lanes, monitor_));

  const std::scoped_lock lock(mutex_);
  ++stats_.runs;
  stats_.bytes += run->file_size();
  spilled_.push_back(std::move(run));
  const auto footprint = [](const auto& spilled) { return spilled->index().Footprint(); };
  size_t total = 0;
  for (const auto& spilled : spilled_) total += footprint(spilled);
  while (total > allowance) {
    RunIndex& largest = (*std::ranges::max_element(spilled_, {}, footprint))->index();
    if (largest.entries() == 1) break;
    total -= largest.Footprint();
    largest.Thin();
    total += largest.Footprint();
  }
  return {};
}

size_t Sorter::FanIn() const {
  size_t cursor_size = 1;
  for (const auto& run : spilled_) cursor_size = std::max(cursor_size, run->CursorSize());
  return std::max<size_t>(2,
                          std::min(options_.buffer_size / 2 / cursor_size, options_.max_open_runs));
}

// Merges the smallest runs, and no more of them than it takes to leave `fan_in`.
Status Sorter::MergeOneLevel(size_t fan_in) {
  const size_t max_group = std::clamp<size_t>(options_.max_open_runs / options_.lanes, 2, fan_in);
  std::ranges::sort(spilled_, std::greater(), [](const auto& run) { return run->bytes(); });
  size_t excess = spilled_.size() - fan_in;
  std::vector<SpilledRuns> groups;
  while (excess > 0 && spilled_.size() >= 2) {
    const size_t size = std::min({max_group, excess + 1, spilled_.size()});
    groups.emplace_back(std::move_iterator(spilled_.end() - size),
                        std::move_iterator(spilled_.end()));
    spilled_.resize(spilled_.size() - size);
    excess -= size - 1;
  }
  return ParallelFor(groups.size(), options_.lanes, [&](size_t index) -> Status {
    const SpilledRuns group = std::move(groups[index]);
    Runs inputs;
    for (const auto& run : group) inputs.push_back(run.get());
    return WriteRun(inputs);
  });
}

Result<Runs> Sorter::Finish() {
  // After a spill, the merge needs the buffers' memory.
  const bool spill = !spilled_.empty() || overflowed_;
  TRY(RunWorkers(lanes_.size(), [&](size_t index) -> Status {
    Lane& lane = lanes_[index];
    if (spill) {
      TRY(Spill(lane));
      if (!lane.discarding) lane.buffer->Release();
    } else {
      lane.buffer->Sort();
    }
    return {};
  }));
  // Where merging in levels does not fit, the runs that need none do.
  while (!overflowed_ && spilled_.size() > FanIn()) {
    const uint64_t in_one_level = FanIn() * spilled_.front()->bytes();
    TRY(Tolerate(MergeOneLevel(FanIn()), 0));
    capacity_ = in_one_level;
  }
  if (overflowed_) spilled_.clear();

  Runs runs;
  for (const auto& run : spilled_) runs.push_back(run.get());
  for (const Lane& lane : lanes_) {
    if (lane.buffer->size() > 0) runs.push_back(lane.buffer.get());
  }
  return runs;
}

}  // namespace hbulk
