#include "hbulk/inspect.h"

#include <algorithm>

#include "base/escape.h"
#include "base/machine.h"
#include "base/threads.h"
#include "hfile/check.h"
#include "job/hfile_directory.h"
#include "job/inspect_properties.h"

namespace hbulk {
namespace {

// Holds a file against what its directory says about it.
Status CheckPlace(const hfile::Reader& reader, const HFileDirectory& directory, size_t index) {
  if (reader.cells() == 0) return {};
  const std::string& family = directory.files[index].family;
  if (!family.empty() && family != reader.first_key().family) {
    return reader.source().Corrupt(reader.trailer().first_data_block_offset(),
                                   "the cells are of family {}, but the directory is that of {}",
                                   Quoted(reader.first_key().family), Quoted(family));
  }
  if (!directory.manifest) return {};
  const StagedFile& named = (*directory.manifest)[index];
  if (named.cells != reader.cells() || named.first_row != reader.first_key().row ||
      named.last_row != reader.last_key().row) {
    return reader.BadTrailer("this is not the file of {} cells, from row {} to {}, that {} records",
                             named.cells, Quoted(named.first_row), Quoted(named.last_row),
                             kManifestName);
  }
  return {};
}

Status InspectFile(const HFileDirectory& directory, size_t index, bool check, JobMonitor& monitor,
                   InspectedFile& file) {
  const ListedHFile& listed = directory.files[index];
  file.url = Printable(listed.location.Url());
  file.size = listed.size;
  const hfile::Reader reader = TRY(hfile::Reader::Open(listed.location, listed.size));
  Describe(reader, file);
  if (!check) return {};
  TRY(hfile::Check(reader, monitor));
  return CheckPlace(reader, directory, index);
}

}  // namespace

size_t InspectReport::CountFaults() const {
  return std::ranges::count_if(files,
                               [](const InspectedFile& file) { return file.fault.has_value(); });
}

Result<InspectReport> Inspect(const InspectOptions& options, JobMonitor& monitor) {
  const HFileDirectory directory = TRY(ListHFiles(options.source, options.cluster));
  InspectReport report{.source_url = Printable(directory.location.Url()), .checked = options.check};
  report.files.resize(directory.files.size());
  if (options.check) {
    monitor.BeginPhase("checking", directory.TotalSize());
  } else {
    monitor.BeginPhase("opening", directory.files.size(), JobMonitor::Unit::kFiles);
  }

  const size_t threads = options.threads > 0 ? options.threads : AvailableCpus();
  TRY(ParallelFor(report.files.size(), threads, [&](size_t i) -> Status {
    TRY(monitor.CheckCancelled());
    Status status = InspectFile(directory, i, options.check, monitor, report.files[i]);
    if (!options.check) monitor.Advance(1);
    const bool fault = !status && (status.error().code == ErrorCode::kCorrupt ||
                                   status.error().code == ErrorCode::kUnsupported);
    if (!fault) return status;
    report.files[i].fault = std::move(status).error();
    return {};
  }));
  return report;
}

}  // namespace hbulk
