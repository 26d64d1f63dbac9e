#include "hbulk/import.h"

#include <algorithm>
#include <optional>

#include "base/clock.h"
#include "base/escape.h"
#include "base/strings.h"
#include "base/timestamp.h"
#include "job/phoenix_text.h"
#include "job/text_files.h"
#include "job/text_source.h"
#include "job/write_job.h"

namespace hbulk {
namespace {

Result<int64_t> JobTimestamp(const MappingOptions& options) {
  if (options.timestamp.empty()) return EpochMillis();
  if (const auto timestamp = ParseTimestamp(options.timestamp)) return *timestamp;
  return Fail(ErrorCode::kUsage, "--timestamp {} is not a time", Quoted(options.timestamp))
      .Advise("Give epoch milliseconds or ISO 8601, from 1970 on.");
}

// Zero if any size is unknown.
uint64_t TotalSize(const std::vector<TextFile>& files) {
  if (std::ranges::any_of(files, &TextFile::is_pipe)) return 0;
  uint64_t size = 0;
  for (const TextFile& file : files) size += file.size;
  return size;
}

Failure ConflictFailure(const Conflict& conflict, const std::vector<TextFile>& files,
                        const TextSource& source, const phoenix::Table* table) {
  const auto place = [&](RecordPlace at) {
    return fmt::format("{}:{}", files[at.source].name, at.line);
  };
  std::string records;
  for (const RecordPlace at : {conflict.earlier, conflict.later}) {
    if (const auto text = source.RecordAt(at)) {
      records += fmt::format("\n{}: {}", place(at), Excerpt(*text));
    }
  }
  if (table != nullptr) {
    return Fail(ErrorCode::kBadInput, "{}: the primary key is that of {}, but {} differs{}",
                place(conflict.later), place(conflict.earlier), Describe(conflict.column, *table),
                records)
        .Advise(
            "Pass --on-duplicate first or --on-duplicate last to keep one record for each key.");
  }
  return Fail(ErrorCode::kBadInput, "{}: row {}, column {}: {} differs from the value at {}{}",
              place(conflict.later), Quoted(conflict.row), Quoted(conflict.column.ToString()),
              Quoted(conflict.later_value), place(conflict.earlier), records)
      .Advise(
          "Pass --on-duplicate first or --on-duplicate last to keep one record for each key, or "
          "--timestamp-column to keep them as versions.");
}

class ImportJob {
 public:
  ImportJob(const ImportOptions& options, Configuration conf, int64_t timestamp,
            JobMonitor& monitor)
      : options_(options),
        resolver_(std::move(conf), Throttle::Make(options.budget.bandwidth, monitor)),
        order_(timestamp, options.bad_data.on_duplicate),
        monitor_(monitor) {
    report_.timestamp = timestamp;
  }

  Result<ImportReport> Run() {
    files_ = TRY(FindTextFiles(options_, resolver_));
    for (const TextFile& file : files_) {
      report_.inputs.push_back(file.is_pipe ? file.name : file.location.Url());
    }
    job_ = TRY(WriteJob::Open(options_, resolver_, resolver_, report_, monitor_));
    TRY(ChooseMapping());
    auto rounds = TRY(Sort());
    TRY(job_->CheckNotEmpty(files_.size() == 1 ? files_[0].name
                                               : Counted(files_.size(), "input file")));

    const Schema schema = table_ ? SchemaOf(table_->table(), files_.size()) : source_->MakeSchema();
    const bool has_timestamps =
        table_ ? HasRowTimestamp(table_->table()) : source_->has_timestamps();
    FirstFinding<Conflict> conflict;
    const Status written = job_->WriteRecords(
        std::move(rounds), schema, order_,
        {.families = schema.families(),
         .has_tags = source_->has_tags(),
         .has_own_timestamps = !options_.mapping.timestamp.empty() || has_timestamps,
         .now = EpochMillis()},
        conflict);
    if (conflict.get()) {
      monitor_.BeginPhase("finding duplicates", 0);
      return ConflictFailure(*conflict.get(), files_, *source_,
                             table_ ? &table_->table() : nullptr);
    }
    TRY(written);
    return report_;
  }

 private:
  Status ChooseMapping() {
    const phoenix::Table* table = job_->target().phoenix_table();
    if (table == nullptr) return RefusePhoenixOptions(options_);
    table_.emplace(TRY(PhoenixText::Make(*table, options_, order_)));
    for (const std::string& family : table->Families()) TRY(job_->CheckFamily(family));
    return {};
  }

  Result<std::unique_ptr<SortRounds>> Sort() {
    const auto pipe = std::ranges::find_if(files_, &TextFile::is_pipe);
    auto rounds =
        SortRounds::Begin(job_->sort_resources().ForJob(pipe == files_.end(), options_.dry_run),
                          std::bind_front(&ImportJob::Read, this), monitor_);
    if (rounds || rounds.error().code != ErrorCode::kOverBudget || pipe == files_.end()) {
      return rounds;
    }
    rounds.error().message += fmt::format(", and {} cannot be read a second time", pipe->name);
    rounds.error().advice += " Or save the input to a file, which can be sorted in several rounds.";
    return rounds;
  }

  // Each reading finds the same, and writes the same rejects file.
  Status Read(Sorter& sorter) {
    source_.emplace(options_, files_, job_->budget(), order_,
                    TextSource::Families{job_->layouts().SoleFamily(),
                                         std::bind_front(&WriteJob::CheckFamily, job_.get())},
                    table_ ? &*table_ : nullptr, monitor_);
    std::optional<Rejects> rejects = TRY(job_->OpenRejects(files_));
    monitor_.BeginPhase("reading", TotalSize(files_));
    TRY(source_->ReadInto(sorter, rejects ? &*rejects : nullptr));
    const uint64_t bytes = monitor_.Phases().back().done;
    if (report_.records_read > 0) {
      if (source_->records_read() == report_.records_read && bytes == report_.bytes_read) return {};
      return Fail(ErrorCode::kBadInput, "the input changed between two readings");
    }
    report_.bytes_read = bytes;
    report_.records_read = source_->records_read();
    report_.records_rejected = rejects ? rejects->count() : 0;
    return {};
  }

  const ImportOptions& options_;
  Resolver resolver_;
  RecordOrder order_;
  JobMonitor& monitor_;
  ImportReport report_;
  std::vector<TextFile> files_;
  std::unique_ptr<WriteJob> job_;
  std::optional<PhoenixText> table_;
  std::optional<TextSource> source_;
};

Result<ImportReport> RunImport(const ImportOptions& options, JobMonitor& monitor) {
  const int64_t timestamp = TRY(JobTimestamp(options.mapping));
  return ImportJob(options, TRY(Configuration::Load(options.cluster)), timestamp, monitor).Run();
}

}  // namespace

Result<ImportReport> Import(const ImportOptions& options, JobMonitor& monitor) {
  return WithTargetState(RunImport(options, monitor), options);
}

}  // namespace hbulk
