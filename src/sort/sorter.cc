#include "sort/sorter.h"

#include <algorithm>
#include <functional>

#include "base/strings.h"
#include "base/threads.h"

namespace hbulk {

Result<std::unique_ptr<Sorter>> Sorter::Make(SortOptions options, JobMonitor& monitor) {
  std::unique_ptr<Sorter> sorter(new Sorter(std::move(options), monitor));
  while (sorter->buffers_.size() < sorter->options_.lanes) {
    sorter->buffers_.push_back(TRY(SortBuffer::Make(sorter->options_.buffer_size)));
  }
  return sorter;
}

Result<char*> Sorter::SpillForRoom(SortBuffer& buffer, size_t size) {
  TRY(Spill(buffer));
  if (char* room = buffer.Room(size)) return room;
  return Fail(ErrorCode::kBadInput, "a record of {} does not fit the sort buffer", FormatSize(size))
      .Advise("Raise --memory, or lower --threads.");
}

Status Sorter::Spill(SortBuffer& buffer) {
  if (buffer.size() == 0) return {};
  buffer.Sort();
  TRY(WriteRun({&buffer}));
  buffer.Clear();
  return {};
}

Result<Location> Sorter::NewRunLocation() {
  const std::scoped_lock lock(mutex_);
  if (!scratch_) {
    auto made = ScopedDirectory::Make(options_.spill_directory, "hbulk-", Access::kOwnerOnly);
    if (!made) return Failure(made.error()).Advise("Choose another place with --spill-dir.");
    scratch_.emplace(*std::move(made));
  }
  return scratch_->location() / fmt::format("run-{}", stats_.runs++);
}

Status Sorter::WriteRun(const Runs& inputs) {
  const KeyRange everything;
  Merger merger = TRY(Merger::Open(inputs, everything));
  // Half of the allowance is for indexes being written, and half for finished ones.
  const size_t allowance = options_.index_size / 2;
  auto run =
      TRY(SpilledRun::Write(merger, TRY(NewRunLocation()), allowance / options_.lanes, monitor_));

  const std::scoped_lock lock(mutex_);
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
    TRY(WriteRun(inputs));
    for (const auto& run : group) TRY(run->location().fs->Remove(run->location().path));
    return {};
  });
}

Result<Runs> Sorter::Finish() {
  // After a spill, the merge needs the buffers' memory.
  const bool spill = !spilled_.empty();
  TRY(RunWorkers(buffers_.size(), [&](size_t lane) -> Status {
    if (spill) {
      TRY(Spill(*buffers_[lane]));
      buffers_[lane]->Release();
    } else {
      buffers_[lane]->Sort();
    }
    return {};
  }));
  while (spilled_.size() > FanIn()) TRY(MergeOneLevel(FanIn()));

  Runs runs;
  for (const auto& run : spilled_) runs.push_back(run.get());
  for (const auto& buffer : buffers_) {
    if (buffer->size() > 0) runs.push_back(buffer.get());
  }
  return runs;
}

void Sorter::Reset() {
  for (const auto& buffer : buffers_) buffer->Clear();
  spilled_.clear();
  scratch_.reset();
}

}  // namespace hbulk
