#include "hbulk/inspect.h"

#include <algorithm>
#include <functional>

#include "base/escape.h"
#include "base/machine.h"
#include "base/threads.h"
#include "hfile/check.h"
#include "job/hfile_directory.h"
#include "job/inspect_phoenix.h"
#include "job/inspect_properties.h"
#include "job/inspect_table.h"
#include "job/source.h"
#include "job/source_parts.h"
#include "snapshot/root_layout.h"

namespace hbulk {
namespace {

// These are a file's own; any other error ends the job.
constexpr ErrorCode kFaults[] = {ErrorCode::kCorrupt, ErrorCode::kUnsupported,
                                 ErrorCode::kNotFound};

// `family` is the name of the file's directory, if that is known to be a family's.
Status CheckFamily(const hfile::Reader& reader, std::string_view family) {
  if (reader.cells() == 0 || family.empty() || family == reader.first_key().family) return {};
  return reader.source().Corrupt(reader.trailer().first_data_block_offset(),
                                 "the cells are of family {}, but the directory is that of {}",
                                 Quoted(reader.first_key().family), Quoted(family));
}

Status CheckAgainst(const StagedFile& named, const hfile::Reader& reader) {
  if (reader.cells() == 0) return {};
  if (named.cells != reader.cells() || named.first_row != reader.first_key().row ||
      named.last_row != reader.last_key().row) {
    return reader.BadTrailer("this is not the file of {} cells, from row {} to {}, that {} records",
                             named.cells, Quoted(named.first_row), Quoted(named.last_row),
                             kManifestName);
  }
  return {};
}

// Runs `inspect(index)` on each of the report's files, and keeps what is wrong with it as its
// fault.
Status InspectEach(InspectReport& report, const InspectOptions& options, JobMonitor& monitor,
                   const std::function<Status(size_t index)>& inspect) {
  if (options.check) {
    uint64_t total = 0;
    for (const InspectedFile& file : report.files) total += file.size;
    monitor.BeginPhase("checking", total);
  } else {
    monitor.BeginPhase("opening", report.files.size(), JobMonitor::Unit::kFiles);
  }
  report.checked = options.check;
  const size_t threads = options.threads > 0 ? options.threads : AvailableCpus();
  return ParallelFor(report.files.size(), threads, [&](size_t i) -> Status {
    TRY(monitor.CheckCancelled());
    Status status = inspect(i);
    if (!options.check) monitor.Advance(1);
    if (status || !std::ranges::contains(kFaults, status.error().code)) return status;
    report.files[i].fault = std::move(status).error();
    return {};
  });
}

Result<InspectReport> InspectPath(const InspectOptions& options, Resolver& resolver,
                                  JobMonitor& monitor) {
  const HFileDirectory directory = TRY(ListHFiles(TRY(resolver.Resolve(options.source.name))));
  InspectReport report{.source_url = Printable(directory.location.Url())};
  for (const ListedHFile& file : directory.files) {
    report.files.push_back({.url = Printable(file.location.Url()), .size = file.size});
  }
  TRY(InspectEach(report, options, monitor, [&](size_t i) -> Status {
    const ListedHFile& listed = directory.files[i];
    const hfile::Reader reader = TRY(hfile::Reader::Open(listed.location, listed.size));
    Describe(reader, report.files[i]);
    if (!options.check) return {};
    TRY(hfile::Check(reader, monitor));
    TRY(CheckFamily(reader, listed.family));
    return directory.manifest ? CheckAgainst((*directory.manifest)[i], reader) : Status();
  }));
  return report;
}

Result<InspectReport> InspectTable(const snapshot::TableFiles& table, const InspectOptions& options,
                                   JobMonitor& monitor) {
  InspectReport report{
      .source_url = Printable(snapshot::TableDirectory(*table.root, table.descriptor.name).Url()),
      .table = TRY(DescribeTable(table, monitor))};
  if (!options.check) return report;
  const std::vector<const snapshot::StoreFile*> files = DistinctFiles(table);
  for (const snapshot::StoreFile* file : files) {
    report.files.push_back({.url = Printable(file->places.front().Url()), .size = file->size});
  }
  TRY(InspectEach(report, options, monitor, [&](size_t i) -> Status {
    const hfile::Reader reader = TRY(snapshot::OpenStoreFile(*files[i]));
    report.files[i].url = reader.source().url;
    report.files[i].size = reader.source().size;
    TRY(hfile::Check(reader, monitor));
    return CheckFamily(reader, BaseName(files[i]->places.front().Parent().path));
  }));
  return report;
}

Result<InspectReport> InspectWithDdl(const snapshot::TableFiles& table,
                                     const std::optional<PhoenixTable>& known,
                                     const InspectOptions& options, Resolver& resolver,
                                     JobMonitor& monitor) {
  InspectReport report = TRY(InspectTable(table, options, monitor));
  report.table->ddl = TRY(DdlOf(table, known, options, resolver, monitor));
  report.only_ddl = options.phoenix_ddl && !options.check;
  return report;
}

Result<InspectReport> InspectSnapshot(const InspectOptions& options, Resolver& resolver,
                                      JobMonitor& monitor) {
  const auto [info, files] = TRY(FindSnapshot(options.source, resolver, monitor));
  // Unless asked for more, this needs no cluster.
  std::optional<PhoenixTable> known;
  if (options.phoenix_ddl || !options.source.catalog.empty()) {
    known =
        TRY(PhoenixTableOf(files.descriptor, options.source, resolver, monitor, WithViews::kYes));
  }
  InspectReport report = TRY(InspectWithDdl(files, known, options, resolver, monitor));
  report.source_url = Printable((snapshot::SnapshotsDirectory(*files.root) / info.name).Url());
  report.table->snapshot = DescribeSnapshot(info);
  return report;
}

Result<InspectReport> InspectLiveTable(const InspectOptions& options, Resolver& resolver,
                                       JobMonitor& monitor) {
  const auto known = TRY(FindPhoenixTable(options.source, resolver, monitor, WithViews::kYes));
  SourceOptions physical = options.source;
  if (known) physical.name = known->table.physical.ToString();
  if (!options.check && (known || !options.phoenix_ddl)) {
    return InspectWithDdl(TRY(ListLiveTable(physical, resolver, monitor)), known, options, resolver,
                          monitor);
  }
  // Only a snapshot keeps files from being compacted and deleted during a long read.
  const auto source = TRY(Source::Open(physical, resolver, monitor));
  return InspectWithDdl(source->files(), known, options, resolver, monitor);
}

}  // namespace

size_t InspectReport::CountFaults() const {
  return std::ranges::count_if(files,
                               [](const InspectedFile& file) { return file.fault.has_value(); });
}

Result<InspectReport> Inspect(const InspectOptions& options, JobMonitor& monitor) {
  Resolver resolver(TRY(Configuration::Load(options.source.cluster)));
  if ((options.phoenix_ddl || !options.source.catalog.empty()) &&
      (options.source.name.empty() || TRY(KindOf(options.source)) == SourceKind::kPath)) {
    return Fail(ErrorCode::kUsage, "--phoenix-ddl and --catalog need a table or snapshot");
  }
  if (options.source.name.empty()) {
    if (options.check) return Fail(ErrorCode::kUsage, "--check needs a table, snapshot or path");
    return ListTablesAndSnapshots(options.source, resolver, monitor);
  }
  const SourceKind kind = TRY(KindOf(options.source));
  if (kind == SourceKind::kPath) return InspectPath(options, resolver, monitor);
  if (kind == SourceKind::kSnapshot) return InspectSnapshot(options, resolver, monitor);
  return InspectLiveTable(options, resolver, monitor);
}

}  // namespace hbulk
