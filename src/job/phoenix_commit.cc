// Phoenix trusts a verified index row, and misses a data row that has none, so neither may go
// first. Markers go first: they make every index row that will change unverified, and Phoenix then
// checks it against the data whenever it is read. Local indexes have no such check, and so go in
// the same call as their region's data.
#include "job/phoenix_commit.h"

#include <algorithm>
#include <csignal>
#include <ranges>
#include <set>
#include <tuple>

#include "base/escape.h"
#include "job/phoenix_index_files.h"
#include "job/source.h"

namespace hbulk {
namespace {

using snapshot::TableFiles;

constexpr std::string_view kLocalFamily = "L#";

snapshot::RowRange RegionAt(const std::vector<std::string>& splits, const std::string& row) {
  const auto next = std::ranges::upper_bound(splits, row);
  return {next == splits.begin() ? "" : *(next - 1), next == splits.end() ? "" : *next};
}

// The keys of a local index start with their region's, so its files cannot be cut.
CheckRegions KeepingLocalIndexes(const IndexFiles& files) {
  return [&files](const Manifest& pending, const std::vector<std::string>& splits) -> Status {
    for (const StagedFile& file : pending) {
      if (file.family.starts_with(kLocalFamily) &&
          RegionAt(splits, file.first_row) != RegionAt(files.local_splits, file.first_row)) {
        return Fail(ErrorCode::kRemote,
                    "a region has split or merged since the rows of its local index were built");
      }
    }
    return {};
  };
}

// Calls `visit(family, file)` on each file of data rows.
void ForEachFile(const TableFiles& table, auto visit) {
  for (const snapshot::RegionFiles& region : table.regions) {
    for (const auto& [family, store] : std::views::zip(table.descriptor.families, region.stores)) {
      if (family.name.starts_with(kLocalFamily)) continue;
      for (const snapshot::StoreFile& file : store) visit(family.name, file);
    }
  }
}

// HBase renames a file that it loads, so only its size tells which it was.
bool HasOtherFiles(TableMoments table, const Manifest& loaded) {
  std::set<std::string> old_names;
  if (table.before != nullptr) {
    ForEachFile(*table.before, [&](auto& /*family*/, auto& file) { old_names.insert(file.name); });
  }
  std::multiset<std::pair<std::string, uint64_t>> ours;
  for (const StagedFile& file : loaded) ours.emplace(file.family, file.size);
  bool found = false;
  ForEachFile(*table.after, [&](const std::string& family, const snapshot::StoreFile& file) {
    if (old_names.contains(file.name)) return;
    found = found || !file.name.contains("_SeqId_") || !ours.extract({family, file.size});
  });
  return found;
}

class IndexedCommit {
 public:
  IndexedCommit(PhoenixIndexes& indexes, const StagedRows& staged, ScopedDirectory& staging,
                Resolver& resolver, JobMonitor& monitor)
      : indexes_(indexes),
        staged_(staged),
        staging_(staging),
        resolver_(resolver),
        monitor_(monitor),
        name_(Printable(indexes.base().id.ToString())) {}

  Status Run(WriteReport& report) {
    if (TRY(indexes_.CheckOldRows())) before_ = TRY(TakeSnapshot());
    files_ = TRY(BuildIndexFiles(indexes_, staged_, {Before()}, staging_.location(), monitor_));
    report.indexes = {indexes_.Names(), files_.counts.live, files_.counts.stale};
    report.sort = files_.sort;

    PauseBefore("markers");
    if (Status status = LoadIndexes(files_, &IndexFiles::Store::markers); !status) {
      return Stopped(status.error(), NoRowsLoaded());
    }
    PauseBefore("data");
    Manifest data = staged_.manifest;
    data.append_range(std::exchange(files_.stores[kDataTable].rows, {}));
    if (Status status = Load(kDataTable, data, files_); !status) {
      const bool some = status.error().code == ErrorCode::kPartlyApplied;
      return Stopped(status.error(), some ? status.error().state + IndexState() : NoRowsLoaded());
    }
    PauseBefore("indexes");
    if (Status status = LoadIndexes(files_, &IndexFiles::Store::rows); !status) {
      return Stopped(status.error(), fmt::format("All rows are in {}.{}", name_, IndexState()));
    }
    Status status = MendContestedRows(report.indexes);
    if (status) return {};
    return Stopped(status.error(),
                   fmt::format("All rows are in {} and its indexes, but hbulk could not look for "
                               "other writers.",
                               name_),
                   /*run_again=*/false);
  }

 private:
  const TableFiles* Before() const { return before_ ? &before_->files() : nullptr; }

  Result<std::unique_ptr<Source>> TakeSnapshot() {
    return Source::Open({.name = indexes_.data().name().ToString()}, resolver_, monitor_);
  }

  // For rehearsing failures.
  void PauseBefore(std::string_view step) const {
    if (resolver_.conf().Get("hbulk.phoenix.pause.before") == step)
      std::ignore = std::raise(SIGSTOP);
  }

  Status Load(size_t store, const Manifest& manifest, const IndexFiles& files) {
    if (manifest.empty()) return {};
    const auto loaded =
        indexes_.stores()[store].table.Load(staging_, manifest, KeepingLocalIndexes(files));
    changed_ = changed_ || loaded || loaded.error().code == ErrorCode::kPartlyApplied;
    TRY(loaded);
    return {};
  }

  Status LoadIndexes(const IndexFiles& files, Manifest IndexFiles::Store::* part) {
    for (size_t i = 0; i < files.stores.size(); ++i) TRY(Load(i, files.stores[i].*part, files));
    return {};
  }

  // A table that was empty needs no snapshot to tell, if all loaded cells have one timestamp.
  Result<bool> OthersMayHaveWritten() {
    const int64_t timestamp = files_.counts.newest;
    if (before_ || files_.counts.oldest != timestamp) return true;
    return TRY(indexes_.data().HasCells({.from = timestamp + 1})) ||
           TRY(indexes_.data().HasCells({.before = timestamp}));
  }

  Status MendContestedRows(IndexReport& report) {
    if (!TRY(OthersMayHaveWritten())) return {};
    const std::unique_ptr<Source> after = TRY(TakeSnapshot());
    const TableMoments table{Before(), &after->files()};
    if (!HasOtherFiles(table, staged_.manifest)) return {};
    const IndexFiles files =
        TRY(BuildIndexFiles(indexes_, staged_, table, staging_.location(), monitor_));
    report.contested_rows = files.counts.data_rows;
    TRY(LoadIndexes(files, &IndexFiles::Store::markers));
    return LoadIndexes(files, &IndexFiles::Store::rows);
  }

  bool AllRepair() const {
    return std::ranges::all_of(std::views::iota(size_t{1}, files_.stores.size()),
                               [&](size_t store) { return indexes_.Repairs(store); });
  }

  std::string IndexState() const {
    if (files_.stores.size() == 1) return "";
    if (AllRepair() && files_.counts.unmarked > 0) {
      return " The indexes of its views may lack rows that the job moves between views.";
    }
    return AllRepair() ? " Queries are right, but slower while index rows are unverified."
                       : " Its indexes may lack rows.";
  }

  std::string NoRowsLoaded() const {
    return fmt::format("No row was loaded into {}.{}", name_, AllRepair() ? IndexState() : "");
  }

  Failure Stopped(Error error, std::string state, bool run_again = true) const {
    error.state = changed_ ? std::move(state) : "";
    if (!changed_) return Failure(std::move(error));
    error.code = ErrorCode::kPartlyApplied;
    if (!error.advice.empty()) error.advice += ' ';
    if (run_again) {
      error.advice += AllRepair()
                          ? "To finish, run the job again. "
                          : "To finish, disable the indexes, run the job again, and rebuild them. ";
    }
    error.advice +=
        "If others wrote to the same rows meanwhile, run ALTER INDEX ... REBUILD on each index.";
    return Failure(std::move(error));
  }

  PhoenixIndexes& indexes_;
  const StagedRows& staged_;
  ScopedDirectory& staging_;
  Resolver& resolver_;
  JobMonitor& monitor_;
  std::string name_;
  std::unique_ptr<Source> before_;
  IndexFiles files_;
  bool changed_ = false;
};

}  // namespace

Status CommitWithIndexes(PhoenixIndexes& indexes, const StagedRows& staged,
                         ScopedDirectory& staging, Resolver& resolver, WriteReport& report,
                         JobMonitor& monitor) {
  return IndexedCommit(indexes, staged, staging, resolver, monitor).Run(report);
}

}  // namespace hbulk
