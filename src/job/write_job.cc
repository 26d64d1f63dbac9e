#include "job/write_job.h"

#include <algorithm>
#include <cmath>

#include "base/escape.h"
#include "base/strings.h"
#include "job/comparison.h"
#include "job/source.h"

namespace hbulk {
namespace {

// Files are never this many times larger than the rows that they are made from.
constexpr uint64_t kMaxExpansion = 50;
constexpr size_t kProbesForRoom = 8;
constexpr size_t kProbesForForecast = 64;

uint64_t Scaled(uint64_t count, double factor) {
  return std::llround(static_cast<double>(count) * factor);
}

}  // namespace

Result<std::unique_ptr<WriteJob>> WriteJob::Open(const WriteOptions& options, Resolver& resolver,
                                                 Resolver& target_resolver, WriteReport& report,
                                                 JobMonitor& monitor) {
  if (options.bad_data.rejects.empty() && !options.bad_data.max_rejects.empty()) {
    return Fail(ErrorCode::kUsage, "--max-rejects needs --rejects FILE to keep the records in");
  }
  const Budget budget = TRY(Budget::Make(options.budget.memory, options.budget.threads));
  std::unique_ptr<WriteJob> job(
      new WriteJob(options, resolver, target_resolver, report, monitor, budget,
                   TRY(LayoutChoice::Make(options.layout, target_resolver.conf()))));
  job->target_ = TRY(WriteTarget::Open(options, job->layouts_, target_resolver, monitor));
  if (job->target_->sorts_again()) {
    job->budget_.sort_size /= 2;
    job->budget_.index_size /= 2;
  }
  job->sort_resources_ =
      TRY(SortResources::Make(options.budget, job->budget_, resolver, job->target_->staging()));
  report.target = job->target_->name();
  report.threads = budget.threads;
  report.memory = budget.memory;
  return job;
}

// Every thread writes all families at once.
Status WriteJob::CheckFamily(const std::string& family) {
  constexpr size_t kWriterSize = 3 * kMiB / 2;  // Codec states, bloom chunk, index and buffers.
  block_sizes_[family] = TRY(layouts_.LayoutOf(family, /*tags=*/false)).family.block_size;
  size_t size = 0;
  for (const auto& [name, block_size] : block_sizes_) size += kWriterSize + 2 * block_size;
  if (size <= budget_.work_size) return {};
  return Fail(ErrorCode::kUsage, "writing {} at once needs more memory than the budget allows",
              Counted(block_sizes_.size(), "file"))
      .Advise("Raise --memory, or lower --threads or --block-size.");
}

Result<std::optional<Rejects>> WriteJob::OpenRejects(const std::vector<TextFile>& inputs) {
  if (options_.bad_data.rejects.empty()) return std::nullopt;
  Rejects rejects = TRY(Rejects::Open(options_.bad_data, resolver_, inputs));
  report_.rejects = rejects.location().Url();
  return rejects;
}

Status WriteJob::CheckNotEmpty(std::string_view source) const {
  if (report_.records_read > report_.records_rejected || options_.bad_data.allow_empty) return {};
  if (report_.records_read > 0) {
    return Fail(ErrorCode::kBadInput, "every record is bad")
        .Advise("The reasons are in {}. If this is expected, pass --allow-empty.", report_.rejects);
  }
  return Fail(ErrorCode::kBadInput, "there are no records in {}", source)
      .Advise("If this is expected, pass --allow-empty.");
}

Status WriteJob::Plan(const RowSupply& supply, Contents contents) {
  contents_ = std::move(contents);
  plan_ = {.splits = layouts_.Splits(supply.distribution()),
           .max_file_size = TRY(layouts_.MaxFileSize())};
  for (const std::string& family : contents_.families) {
    plan_.layouts.push_back(TRY(layouts_.LayoutOf(family, contents_.has_tags)));
  }
  report_.regions = plan_.regions();
  return {};
}

Result<Yield> WriteJob::Probe(RowSupply& supply, size_t probes) {
  monitor_.BeginPhase("estimating", 0);
  Yield yield;
  TRY(supply.WithSample([&](const SortedRows& rows) -> Status {
    yield = TRY(EstimateYield(rows, plan_, probes));
    return {};
  }));
  return yield;
}

Status WriteJob::CheckRoom(uint64_t output) const {
  const Location& staging = target_->staging();
  const std::optional<DiskSpace> disk = staging.fs->SpaceAt(staging.path);
  if (!disk || output <= disk->available) return {};
  return Fail(ErrorCode::kOverBudget, "the files will take about {}, and {} has {} free",
              FormatSize(output), Printable(staging.Parent().Url()), FormatSize(disk->available))
      .Advise("Free some space there, choose another place, or pass a stronger --compression.");
}

Status WriteJob::Stage(RowSupply& supply, Contents contents) {
  TRY(Plan(supply, std::move(contents)));
  const uint64_t bytes = supply.distribution().BytesIn({});
  if (!CheckRoom(kMaxExpansion * bytes)) {
    TRY(CheckRoom(Scaled(bytes, TRY(Probe(supply, kProbesForRoom)).bytes)));
  }

  FileBuilder builder(plan_, budget_, target_->staging(), monitor_);
  TRY(supply.ForEachRound(std::bind_front(&FileBuilder::Build, &builder)));
  const RowCounts& counts = builder.counts();
  report_.records_written = counts.records_written;
  report_.records_merged = counts.records_merged;
  report_.rows = counts.rows;
  report_.cells = counts.cells;
  max_versions_ = counts.max_versions;
  manifest_ = builder.manifest();
  report_.files = manifest_.size();
  for (const StagedFile& file : manifest_) report_.bytes_written += file.size;
  return {};
}

Status WriteJob::Foresee(RowSupply& supply, Contents contents, double scale) {
  TRY(Plan(supply, std::move(contents)));
  const Yield yield = TRY(Probe(supply, kProbesForForecast));
  const KeyDistribution& keys = supply.distribution();
  Forecast& forecast = report_.forecast.emplace();
  for (size_t i = 0; i < plan_.regions(); ++i) {
    const uint64_t size = Scaled(keys.BytesIn(plan_.RangeOf(i)), scale * yield.bytes);
    const uint64_t files = (size + plan_.max_file_size - 1) / plan_.max_file_size;
    forecast.regions.push_back(
        {.name = std::to_string(i + 1),
         .start_row = i > 0 ? ToBinary(plan_.splits[i - 1]) : "",
         .stop_row = i < plan_.splits.size() ? ToBinary(plan_.splits[i]) : "",
         .files = size > 0 ? std::max(files, plan_.layouts.size()) : 0,
         .size = size});
    forecast.output += size;
  }
  report_.rows = Scaled(keys.BytesIn({}), scale * yield.rows);
  report_.cells = Scaled(keys.BytesIn({}), scale * yield.cells);
  return CheckRoom(forecast.output);
}

// The last guard before the target changes.
Status WriteJob::CheckAccounts() const {
  uint64_t cells_in_files = 0;
  for (const StagedFile& file : manifest_) cells_in_files += file.cells;
  if (report_.records_read ==
          report_.records_written + report_.records_rejected + report_.records_merged &&
      report_.cells == cells_in_files) {
    return {};
  }
  return Fail(ErrorCode::kCorrupt,
              "{} records were read, but {} written, {} rejected and {} merged; {} cells were "
              "made, and the files hold {}",
              report_.records_read, report_.records_written, report_.records_rejected,
              report_.records_merged, report_.cells, cells_in_files)
      .Advise(
          "Unless the input changed during the job, this is a fault in hbulk; please report it.");
}

Result<Differences> WriteJob::Verify(RowSupply& supply) {
  if (manifest_.empty()) return Differences();
  const auto target = TRY(Source::Open({.name = report_.target}, target_resolver_, monitor_));
  ScanInput shown{.table = target->files(),
                  .selection = {.versions = snapshot::kAllVersions, .now = contents_.now},
                  .budget = BudgetBesideRows(budget_),
                  .monitor = monitor_};
  for (const std::string& family : contents_.families) shown.selection.columns.push_back({family});
  return CompareRows(supply, contents_.families, shown, Comparing::kPutsOfA);
}

Status WriteJob::Commit(RowSupply& supply) {
  TRY(CheckAccounts());
  const bool verify = options_.verify.has_value()
                          ? *options_.verify
                          : contents_.has_own_timestamps && TRY(target_->HasCells());
  TRY(monitor_.CheckCancelled());
  TRY(target_->Commit({manifest_, plan_, max_versions_, contents_.has_own_timestamps, supply,
                       budget_, *sort_resources_},
                      report_));
  if (!verify) return {};

  Result<Differences> verification = Verify(supply);
  if (!verification) {
    Error& error = verification.error();
    error.code = ErrorCode::kPartlyApplied;
    error.state =
        fmt::format("All cells are in {}, but they are not verified; --no-verify skips that.",
                    Printable(report_.target));
  }
  report_.verification = TRY(verification);
  return {};
}

Status WriteJob::WriteRecords(std::unique_ptr<SortRounds> rounds, const Schema& schema,
                              RecordOrder order, Contents contents,
                              FirstFinding<Conflict>& conflict, double scale) {
  const RowOptions rows{.schema = schema,
                        .order = order,
                        .stop_on_conflict = options_.bad_data.on_duplicate == OnDuplicate::kError,
                        .one_record_a_row = contents.one_record_a_row,
                        .row_sort = sort_resources_->ForRow(),
                        .conflict = conflict};
  SortedSupply supply(std::move(rounds), [&](const Runs& runs) {
    return std::make_unique<RowWriter>(rows, runs, monitor_);
  });
  if (options_.dry_run) {
    TRY(Foresee(supply, std::move(contents), scale));
    TRY(supply.Foresee(scale, Scaled(report_.records_read, scale), budget_,
                       sort_resources_->scratch(), *report_.forecast));
    if (target_->sorts_again()) report_.forecast->sort_size *= 2;
  } else {
    TRY(Stage(supply, std::move(contents)));
    TRY(Commit(supply));
  }
  // A target that sorts again has counted its own runs.
  const SortReport other = std::exchange(report_.sort, supply.Report(sort_resources_->scratch()));
  report_.sort.spilled_runs += other.spilled_runs;
  report_.sort.spilled_bytes += other.spilled_bytes;
  return {};
}

}  // namespace hbulk
