#include "hbulk/scan.h"

#include "base/threads.h"
#include "hfile/merger.h"
#include "hfile/reader.h"
#include "job/hfile_directory.h"
#include "job/scan_format.h"

namespace hbulk {
namespace {

// Opening mostly waits for the file system.
constexpr size_t kOpeningThreads = 8;

// Large enough to make a write's fixed cost small, and small enough to stay in the cache.
constexpr size_t kOutputSize = 128 * kKiB;

// Looks at every file once, so that one that cannot be read fails the job before any output.
Result<std::vector<hfile::MergeInput>> FindFirstRows(const HFileDirectory& directory,
                                                     JobMonitor& monitor) {
  std::vector<hfile::MergeInput> inputs(directory.files.size());
  monitor.BeginPhase("opening", inputs.size(), JobMonitor::Unit::kFiles);
  TRY(ParallelFor(inputs.size(), kOpeningThreads, [&](size_t i) -> Status {
    TRY(monitor.CheckCancelled());
    const ListedHFile& file = directory.files[i];
    const hfile::Reader reader = TRY(hfile::Reader::Open(file.location, file.size));
    inputs[i] = {file.location, file.size};
    if (reader.cells() > 0) inputs[i].first_row = reader.first_key().row;
    monitor.Advance(1);
    return {};
  }));
  return inputs;
}

}  // namespace

Result<ScanReport> Scan(const ScanOptions& options, JobMonitor& monitor) {
  const HFileDirectory directory = TRY(ListHFiles(options.source, options.cluster));
  hfile::Merger merger(TRY(FindFirstRows(directory, monitor)));
  monitor.BeginPhase("reading", directory.TotalSize());

  ScanReport report{.source_url = directory.location.Url(), .files = directory.files.size()};
  CellsFormatter formatter(options.limit.value_or(UINT64_MAX));
  Buffer text;
  uint64_t bytes_reported = 0;
  for (bool more = true; more;) {
    const std::span<const Cell> cells = TRY(merger.Next());
    more = !cells.empty() && formatter.Append(cells, text);
    if (more && text.size() < kOutputSize) continue;
    TRY(monitor.CheckCancelled());
    if (!text.empty()) TRY(options.output(text.view()));
    report.output_bytes += text.size();
    text.Clear();
    monitor.Advance(merger.bytes_passed() - bytes_reported);
    bytes_reported = merger.bytes_passed();
  }
  report.rows = formatter.rows();
  report.cells = formatter.cells();
  return report;
}

}  // namespace hbulk
