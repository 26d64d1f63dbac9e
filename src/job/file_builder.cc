#include "job/file_builder.h"

#include <algorithm>

#include "base/threads.h"

namespace hbulk {
namespace {

// Small enough to be in cache still when it is written.
constexpr size_t kWriteSize = 512 * kKiB;

KeyRange RegionRange(const std::vector<std::string>& splits, size_t region) {
  const std::string table(1, kDataTable);
  return {.start = region > 0 ? table + splits[region - 1] : table,
          .stop = region < splits.size() ? table + splits[region] : std::string(1, kDataTable + 1)};
}

}  // namespace

// Each slice ends in a short block and pays to seek in every run, but a slice whose blocks do not
// fit in memory must wait for its turn.
uint64_t FileBuilder::SliceSize(const Runs& runs) const {
  uint64_t seek_cost = 0;
  for (const Run* run : runs) seek_cost += run->seek_cost();
  uint64_t wanted = std::max(2 * kMiB, 16 * seek_cost);
  for (const hfile::Layout& layout : plan_.layouts) {
    wanted = std::max(wanted, uint64_t{8} * layout.family.block_size);
  }
  return std::max(4 * seek_cost, std::min(wanted, max_output_size_));
}

Status FileBuilder::WriteOutput(size_t region, SliceQueue::Output& output, bool last) {
  auto& [slices, writers, files] = regions_[region];
  for (size_t family = 0; family < output.size(); ++family) {
    if (family == writers.size()) {
      writers.emplace_back(directory_, plan_.layouts[family], plan_.max_file_size);
    }
    TRY(writers[family].Append(output[family]));
    if (last) TRY(writers[family].Finish(files));
  }
  if (last) std::exchange(writers, {});
  return {};
}

Status FileBuilder::Work(const Runs& runs, SliceQueue& queue) {
  std::vector<hfile::BlockEncoder> encoders(plan_.layouts.begin(), plan_.layouts.end());
  SliceQueue::Output output(encoders.size());
  std::optional<SliceQueue::Slice> slice;

  const auto lend_batches = [&](auto use) {
    const auto swap_batches = [&] {
      for (size_t i = 0; i < output.size(); ++i) std::swap(output[i], encoders[i].batch());
    };
    swap_batches();
    const Status status = use();
    swap_batches();
    return status;
  };
  const auto on_block = [&]() -> Status {
    size_t size = 0;
    for (hfile::BlockEncoder& encoder : encoders) size += encoder.batch().Footprint();
    if (size < kWriteSize) return {};
    return lend_batches([&] { return queue.WriteSome(*slice, output, size >= max_output_size_); });
  };
  RowWriter writer(rows_, encoders, on_block, monitor_);

  Status status = [&]() -> Status {
    while ((slice = queue.Claim(slice))) {
      Merger merger = TRY(Merger::Open(runs, regions_[slice->region].slices[slice->index]));
      TRY(writer.Write(merger));
      for (hfile::BlockEncoder& encoder : encoders) encoder.Flush();
      TRY(lend_batches([&] { return queue.Finish(*slice, output); }));
      TRY(monitor_.CheckCancelled());
    }
    return {};
  }();
  if (!status) queue.Abort();

  const std::scoped_lock lock(mutex_);
  counts_.Merge(writer.counts());
  if (!conflict_) conflict_ = writer.conflict();
  return status;
}

Result<Manifest> FileBuilder::Build(const Runs& runs, const KeyDistribution& distribution) {
  // A thread has two outputs, one filling and one waiting. After a spill, they share the half of
  // its sort buffer that the merge leaves.
  const bool spilled =
      std::ranges::any_of(runs, [](const Run* run) { return run->seek_cost() > 0; });
  max_output_size_ = budget_.work_size / 8 + (spilled ? budget_.sort_size / 4 : 0);

  uint64_t bytes = 0;
  for (const Run* run : runs) bytes += run->bytes();
  monitor_.BeginPhase("writing", bytes);

  const uint64_t slice_size = SliceSize(runs);
  std::vector<size_t> slice_counts;
  for (size_t region = 0; region <= plan_.splits.size(); ++region) {
    regions_.push_back(
        {.slices = distribution.Slice(RegionRange(plan_.splits, region), slice_size)});
    slice_counts.push_back(regions_.back().slices.size());
  }
  SliceQueue queue(slice_counts, budget_.threads, std::bind_front(&FileBuilder::WriteOutput, this));
  const Status status = RunWorkers(budget_.threads, [&](size_t) { return Work(runs, queue); });

  Manifest manifest;
  for (const Region& region : std::exchange(regions_, {})) manifest.append_range(region.files);
  TRY(status);
  return manifest;
}

}  // namespace hbulk
