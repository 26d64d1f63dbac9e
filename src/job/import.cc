#include "hbulk/import.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <optional>

#include "base/budget.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/machine.h"
#include "base/strings.h"
#include "base/timestamp.h"
#include "job/file_builder.h"
#include "job/import_target.h"
#include "job/layout_choice.h"
#include "job/text_files.h"
#include "job/text_source.h"

namespace hbulk {
namespace {

Result<int64_t> JobTimestamp(const MappingOptions& options) {
  if (options.timestamp.empty()) return EpochMillis();
  if (const auto timestamp = ParseTimestamp(options.timestamp)) return *timestamp;
  return Fail(ErrorCode::kUsage, "--timestamp {} is not a time", Quoted(options.timestamp))
      .Advise("Give epoch milliseconds or ISO 8601, from 1970 on.");
}

Result<SortOptions> SortOptionsFor(const BudgetOptions& options, const Budget& budget,
                                   Resolver& resolver) {
  // /tmp is often held in memory, which would defeat spilling.
  const char* temporary = std::getenv("TMPDIR");
  const std::string fallback = temporary != nullptr && *temporary != '\0' ? temporary : "/var/tmp";
  return SortOptions{
      .lanes = budget.threads,
      .buffer_size = budget.sort_size,
      .index_size = budget.index_size,
      .max_open_runs = OpenFileLimit() / 2,
      .spill_directory =
          TRY(resolver.Resolve(options.spill_dir.empty() ? fallback : options.spill_dir))};
}

SortOptions RowSortOptions(const SortOptions& sort, const Budget& budget) {
  return {.buffer_size = budget.work_size / 4,
          .index_size = kMiB / 4,
          .max_open_runs = sort.max_open_runs / 2 / budget.threads,
          .spill_directory = sort.spill_directory};
}

// Every thread writes all families at once.
Status CheckRoomForFamilies(const std::map<std::string, size_t>& block_sizes,
                            const Budget& budget) {
  constexpr size_t kWriterSize = 3 * kMiB / 2;  // Codec states, bloom chunk, index and buffers.
  size_t size = 0;
  for (const auto& [family, block_size] : block_sizes) size += kWriterSize + 2 * block_size;
  if (size <= budget.work_size) return {};
  return Fail(ErrorCode::kUsage, "writing {} at once needs more memory than the budget allows",
              Counted(block_sizes.size(), "file"))
      .Advise("Raise --memory, or lower --threads or --block-size.");
}

// Zero if any size is unknown.
uint64_t TotalSize(const std::vector<TextFile>& files) {
  if (std::ranges::any_of(files, &TextFile::is_pipe)) return 0;
  uint64_t size = 0;
  for (const TextFile& file : files) size += file.size;
  return size;
}

Failure ConflictFailure(const Conflict& conflict, const std::vector<TextFile>& files,
                        const TextSource& source) {
  const auto place = [&](RecordPlace at) {
    return fmt::format("{}:{}", files[at.source].name, at.line);
  };
  std::string records;
  for (const RecordPlace at : {conflict.earlier, conflict.later}) {
    if (const auto text = source.RecordAt(at)) {
      records += fmt::format("\n{}: {}", place(at), Excerpt(*text));
    }
  }
  return Fail(ErrorCode::kBadInput, "{}: row {}, column {}: {} differs from the value at {}{}",
              place(conflict.later), Quoted(conflict.row), Quoted(conflict.column.ToString()),
              Quoted(conflict.later_value), place(conflict.earlier), records)
      .Advise(
          "Pass --on-duplicate first or --on-duplicate last to keep one record for each key, or "
          "--timestamp-column to keep them as versions.");
}

// The last guard before the target changes.
Status CheckAccounts(const ImportReport& report, uint64_t cells_in_files) {
  if (report.records_read ==
          report.records_written + report.records_rejected + report.records_merged &&
      report.cells == cells_in_files) {
    return {};
  }
  return Fail(ErrorCode::kCorrupt,
              "{} records were read, but {} written, {} rejected and {} merged; {} cells were "
              "made, and the files hold {}",
              report.records_read, report.records_written, report.records_rejected,
              report.records_merged, report.cells, cells_in_files)
      .Advise("This is a fault in hbulk; please report it.");
}

class ImportJob {
 public:
  ImportJob(const ImportOptions& options, Configuration conf, const Budget& budget,
            int64_t timestamp, JobMonitor& monitor)
      : options_(options),
        resolver_(std::move(conf)),
        budget_(budget),
        order_(timestamp, options.bad_data.on_duplicate),
        monitor_(monitor),
        report_{.timestamp = timestamp, .threads = budget.threads, .memory = budget.memory} {}

  Result<ImportReport> Run() {
    LayoutChoice layouts = TRY(LayoutChoice::Make(options_.layout, resolver_.conf()));
    files_ = TRY(FindTextFiles(options_, resolver_));
    for (const TextFile& file : files_) {
      report_.inputs.push_back(file.is_pipe ? file.name : file.location.Url());
    }
    const auto target = TRY(ImportTarget::Open(options_, layouts, resolver_, monitor_));

    const Manifest manifest = TRY(Stage(layouts, target->staging()));
    uint64_t cells_in_files = 0;
    for (const StagedFile& file : manifest) {
      cells_in_files += file.cells;
      report_.bytes_written += file.size;
    }
    report_.files = manifest.size();
    report_.regions = plan_.splits.size() + 1;
    TRY(CheckAccounts(report_, cells_in_files));

    TRY(monitor_.CheckCancelled());
    TRY(target->Commit(manifest, plan_, max_versions_, report_));
    return report_;
  }

 private:
  Result<Manifest> Stage(const LayoutChoice& layouts, const Location& staging) {
    std::map<std::string, size_t> block_sizes;
    const auto check_family = [&](const std::string& family) -> Status {
      block_sizes[family] = TRY(layouts.LayoutOf(family, /*tags=*/false)).family.block_size;
      return CheckRoomForFamilies(block_sizes, budget_);
    };
    TextSource source(options_, files_, budget_, order_, {layouts.SoleFamily(), check_family},
                      monitor_);
    const SortOptions sort = TRY(SortOptionsFor(options_.budget, budget_, resolver_));
    const auto sorter = TRY(Sorter::Make(sort, monitor_));
    TRY(Read(source, *sorter));

    monitor_.BeginPhase("sorting", 0);
    const Runs runs = TRY(sorter->Finish());
    report_.spilled_runs = sorter->spill_stats().runs;
    report_.spilled_bytes = sorter->spill_stats().bytes;
    const KeyDistribution distribution(runs);
    const Schema schema = source.MakeSchema();
    plan_ = {.splits = layouts.Splits(distribution), .max_file_size = TRY(layouts.MaxFileSize())};
    for (const std::string& family : schema.families()) {
      plan_.layouts.push_back(TRY(layouts.LayoutOf(family, source.has_tags())));
    }

    const RowOptions rows{.schema = &schema,
                          .order = order_,
                          .stop_on_conflict = options_.bad_data.on_duplicate == OnDuplicate::kError,
                          .row_sort = RowSortOptions(sort, budget_)};
    FileBuilder builder(plan_, rows, budget_, staging, monitor_);
    Result<Manifest> manifest = builder.Build(runs, distribution);
    if (builder.conflict()) {
      monitor_.BeginPhase("finding duplicates", 0);
      return ConflictFailure(*builder.conflict(), files_, source);
    }
    const RowCounts& counts = builder.counts();
    report_.records_written = counts.records_written;
    report_.records_merged = counts.records_merged;
    report_.rows = counts.rows;
    report_.cells = counts.cells;
    max_versions_ = counts.max_versions;
    return manifest;
  }

  Status Read(TextSource& source, Sorter& sorter) {
    const BadDataOptions& bad_data = options_.bad_data;
    std::optional<Rejects> rejects;
    if (!bad_data.rejects.empty()) {
      rejects.emplace(TRY(Rejects::Open(bad_data, resolver_, files_)));
      report_.rejects = rejects->location().Url();
    } else if (!bad_data.max_rejects.empty()) {
      return Fail(ErrorCode::kUsage, "--max-rejects needs --rejects FILE to keep the records in");
    }
    monitor_.BeginPhase("reading", TotalSize(files_));
    TRY(source.ReadInto(sorter, rejects ? &*rejects : nullptr));
    report_.bytes_read = monitor_.Phases().back().done;
    report_.records_read = source.records_read();
    report_.records_rejected = rejects ? rejects->count() : 0;

    if (report_.records_read > report_.records_rejected || bad_data.allow_empty) return {};
    if (report_.records_read > 0) {
      return Fail(ErrorCode::kBadInput, "every record is bad")
          .Advise("The reasons are in {}. If this is expected, pass --allow-empty.",
                  report_.rejects);
    }
    return Fail(ErrorCode::kBadInput, "there are no records in {}",
                files_.size() == 1 ? files_[0].name : Counted(files_.size(), "input file"))
        .Advise("If this is expected, pass --allow-empty.");
  }

  const ImportOptions& options_;
  Resolver resolver_;
  Budget budget_;
  RecordOrder order_;
  JobMonitor& monitor_;
  ImportReport report_;
  std::vector<TextFile> files_;
  FilePlan plan_;
  uint64_t max_versions_ = 0;
};

}  // namespace

Result<ImportReport> Import(const ImportOptions& options, JobMonitor& monitor) {
  Result<ImportReport> report = [&]() -> Result<ImportReport> {
    const Budget budget = TRY(Budget::Make(options.budget.memory, options.budget.threads));
    const int64_t timestamp = TRY(JobTimestamp(options.mapping));
    return ImportJob(options, TRY(Configuration::Load(options.cluster)), budget, timestamp, monitor)
        .Run();
  }();
  if (!report && report.error().state.empty()) {
    report.error().state =
        fmt::format("Nothing was {} {}.", IsPath(options.to) ? "written to" : "loaded into",
                    Printable(options.to));
  }
  return report;
}

}  // namespace hbulk
