#include "job/table_index.h"

#include <algorithm>

#include "snapshot/open_file.h"

namespace hbulk {
namespace {

constexpr uint64_t kMinSampleSize = 64 * kKiB;
constexpr uint64_t kMaxSamplesPerThread = 8192;

}  // namespace

void TableIndex::Add(const snapshot::Slice& slice, uint64_t sample_size) {
  std::optional<std::string> start;
  uint64_t bytes = 0;
  uint64_t seek_cost = 0;
  for (const snapshot::FilePart& part : slice.parts) {
    const snapshot::OpenFile& file = *part.file;
    const std::string& first = std::max(part.rows.start, part.indexed_rows.start);
    start = std::min(first, start.value_or(first));
    for (const hfile::BlockHandle& block : part.blocks) {
      // One that a cut falls in is in two slices.
      if (&block != &part.blocks.front() || part.indexed_rows.start >= part.rows.start)
        bytes += block.size;
    }
    seek_cost += file.reader.source().good_read_size / 8;
    has_tags_ |= file.reader.info().Integer<int32_t>(hfile::info::kMaxTagsSize).value_or(0) != 0;

    // After a split, two regions list one name.
    const snapshot::RowRange rows = file.Rows();
    const auto known =
        rows_of_file_.try_emplace({file.family, std::get<std::string>(file.rank)}, rows);
    known.first->second.stop = std::max(known.first->second.stop, rows.stop);
  }
  seek_cost_ = std::max(seek_cost_, seek_cost);
  if (!start) return;
  if (samples_.empty() || samples_.back().second >= sample_size / 2) {
    samples_.emplace_back(SortKeyOf(*start), 0);
  }
  samples_.back().second += bytes;
}

Result<std::unique_ptr<TableIndex>> TableIndex::Read(const ScanInput& input) {
  const auto make_plan = [&input](uint64_t slice_size) {
    snapshot::ScanBudget budget = input.budget;
    budget.slice_size = slice_size;
    return snapshot::ScanPlan::Make(input.table, input.ToRead(), budget);
  };
  const uint64_t total_bytes = TRY(make_plan(kMinSampleSize))->total_bytes();
  const uint64_t sample_size =
      std::max(kMinSampleSize, total_bytes / kMaxSamplesPerThread / input.budget.threads);
  const auto plan = TRY(make_plan(sample_size));

  std::unique_ptr<TableIndex> index(new TableIndex(input.table));
  input.monitor.BeginPhase("planning", total_bytes);
  while (const std::optional<snapshot::Slice> slice = TRY(plan->Next())) {
    TRY(input.monitor.CheckCancelled());
    index->Add(*slice, sample_size);
    input.monitor.Advance(slice->size);
  }
  std::vector<KeySample> samples;
  samples.reserve(index->samples_.size());
  for (const auto& [key, bytes] : index->samples_) samples.push_back({key, bytes});
  index->distribution_.emplace(std::move(samples));
  return index;
}

snapshot::TableFiles TableIndex::FilesFor(const snapshot::RowRange& rows) const {
  snapshot::TableFiles files{.descriptor = table_.descriptor, .root = table_.root};
  for (const snapshot::RegionFiles& region : table_.regions) {
    if (rows.EndsBy(region.start_row)) break;
    if (!region.stop_row.empty() && region.stop_row <= rows.start) continue;
    auto& stores =
        files.regions.emplace_back(region.name, region.start_row, region.stop_row).stores;
    for (size_t family = 0; family < region.stores.size(); ++family) {
      const auto holds_some = [&](const snapshot::StoreFile& file) {
        const auto known = rows_of_file_.find({family, file.name});
        return known != rows_of_file_.end() && !known->second.Intersect(rows).empty();
      };
      std::ranges::copy_if(region.stores[family], std::back_inserter(stores.emplace_back()),
                           holds_some);
    }
  }
  return files;
}

}  // namespace hbulk
