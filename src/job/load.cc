#include "hbulk/load.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/buffer.h"
#include "base/escape.h"
#include "base/machine.h"
#include "base/strings.h"
#include "base/threads.h"
#include "job/commit.h"
#include "job/cut.h"
#include "job/hfile_directory.h"
#include "job/live_table.h"

namespace hbulk {
namespace {

// HBase checks none of this but that the file opens, and then gives no reason.
Result<StagedFile> Examine(const ListedHFile& listed) {
  const auto reader = TRY(hfile::Reader::Open(listed.location, listed.size));
  if (reader.cells() == 0) return StagedFile{};
  const std::string& family = reader.layout().family.name;
  if (!listed.family.empty() && listed.family != family) {
    return Fail(ErrorCode::kBadInput, "{} holds cells of the family {}, not {}",
                Printable(listed.location.Url()), Quoted(family), Quoted(listed.family))
        .Advise("Renaming a directory does not change its cells' family. Write the files again.");
  }
  return StagedFile{family,
                    RandomId(),
                    listed.size,
                    reader.cells(),
                    std::string(reader.first_key().row),
                    std::string(reader.last_key().row)};
}

Status Copy(const ListedHFile& from, const Location& to, JobMonitor& monitor) {
  const auto input = TRY(from.location.fs->Open(from.location.path));
  const auto output = TRY(to.fs->Create(to.path, Durability::kDurable));
  Buffer piece;
  for (uint64_t offset = 0; offset < from.size; offset += piece.size()) {
    TRY(monitor.CheckCancelled());
    const size_t size = std::min<uint64_t>(from.location.fs->GoodReadSize(), from.size - offset);
    piece.Clear();
    TRY(input->ReadAt(offset, {piece.Extend(size), size}));
    TRY(output->Append(piece.view()));
    monitor.Advance(size);
  }
  return output->Close();
}

class LoadJob {
 public:
  LoadJob(const LoadOptions& options, Configuration conf, JobMonitor& monitor)
      : options_(options),
        threads_(options.threads != 0 ? options.threads : AvailableCpus()),
        resolver_(std::move(conf), Throttle::Make(options.bandwidth, monitor)),
        monitor_(monitor) {}

  Result<LoadReport> Run() {
    source_ = TRY(ListHFiles(TRY(resolver_.Resolve(options_.directory))));
    LiveTable table = TRY(LiveTable::Connect(options_.table, resolver_, monitor_));
    TRY(table.CheckLoadable({}));
    TRY(ExamineAll());

    LoadReport report{.directory = source_.location.Url(),
                      .table = table.name().ToString(),
                      .files = source_.files.size(),
                      .bytes = source_.TotalSize()};
    for (const StagedFile& file : files_) report.cells += file.cells;
    if (report.cells == 0) {
      return Fail(ErrorCode::kBadInput, "{} holds no cells", Printable(report.directory));
    }
    TRY(table.CheckLoadable({families_.begin(), families_.end()}));

    ScopedDirectory staging = TRY(table.MakeStaging(options_.staging));
    const Manifest staged = TRY(StageAll(table, staging.location()));
    report.regions = TRY(table.Load(staging, staged));
    return report;
  }

 private:
  Status ExamineAll() {
    files_.resize(source_.files.size());
    monitor_.BeginPhase("checking", files_.size(), JobMonitor::Unit::kFiles);
    TRY(ParallelFor(files_.size(), threads_, [&](size_t i) -> Status {
      TRY(monitor_.CheckCancelled());
      files_[i] = TRY(Examine(source_.files[i]));
      monitor_.Advance(1);
      return {};
    }));
    for (const StagedFile& file : files_) {
      if (file.cells > 0) families_.insert(file.family);
    }
    return {};
  }

  Result<Manifest> StageAll(LiveTable& table, const Location& staging) {
    const std::vector<std::string> split_rows = TRY(table.SplitRows());
    for (const std::string& family : families_) {
      TRY(staging.fs->MakeDirectory((staging / family).path, Access::kDefault));
    }
    monitor_.BeginPhase("staging", source_.TotalSize());
    std::vector<Manifest> parts(files_.size());
    TRY(ParallelFor(files_.size(), threads_, [&](size_t i) -> Status {
      const ListedHFile& listed = source_.files[i];
      const StagedFile& file = files_[i];
      if (Straddles(file, split_rows)) {
        const auto reader = TRY(hfile::Reader::Open(listed.location, listed.size));
        parts[i] = TRY(CutFile(reader, split_rows, table.descriptor(), staging, monitor_));
      } else if (file.cells > 0) {
        parts[i] = {file};
        return Copy(listed, staging / file.family / file.name, monitor_);
      }
      monitor_.Advance(listed.size);
      return {};
    }));
    return parts | std::views::join | std::ranges::to<Manifest>();
  }

  const LoadOptions& options_;
  const size_t threads_;
  Resolver resolver_;
  JobMonitor& monitor_;
  HFileDirectory source_;
  Manifest files_;  // Each source file as it would be staged. HBase refuses those with no cells.
  std::set<std::string> families_;
};

}  // namespace

Result<LoadReport> Load(const LoadOptions& options, JobMonitor& monitor) {
  const TableName table = TRY(TableName::Parse(options.table));
  auto report = LoadJob(options, TRY(Configuration::Load(options.cluster)), monitor).Run();
  if (!report && report.error().state.empty())
    report.error().state = NothingLoaded(table.ToString());
  return report;
}

}  // namespace hbulk
