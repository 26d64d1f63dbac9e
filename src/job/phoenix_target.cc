#include "job/phoenix_target.h"

#include "base/escape.h"
#include "job/phoenix_commit.h"

namespace hbulk {
namespace {

// With its views.
Result<PhoenixTable> FindBase(const TableName& physical, Resolver& resolver, JobMonitor& monitor) {
  auto base =
      TRY(FindPhoenixTable({.name = physical.ToString()}, resolver, monitor, WithViews::kYes));
  if (base) return *std::move(base);
  return Fail(ErrorCode::kNotFound, "Phoenix's catalog has no table stored in {}",
              physical.ToString());
}

class ToPhoenix final : public WriteTarget {
 public:
  ToPhoenix(phoenix::Table table, std::unique_ptr<PhoenixIndexes> indexes, ScopedDirectory staging,
            Resolver& resolver, JobMonitor& monitor)
      : table_(std::move(table)),
        indexes_(std::move(indexes)),
        staging_(std::move(staging)),
        resolver_(resolver),
        monitor_(monitor) {}

  std::string name() const override { return table_.physical.ToString(); }
  const Location& staging() const override { return staging_.location(); }
  Result<bool> HasCells() override { return indexes_->data().HasCells(); }
  const phoenix::Table* phoenix_table() const override { return &table_; }
  bool sorts_again() const override { return !indexes_->indexes().empty(); }

  Status Commit(const StagedRows& staged, WriteReport& report) override {
    if (staged.manifest.empty()) return {};
    TRY(indexes_->CheckUnchanged(TRY(FindBase(table_.physical, resolver_, monitor_))));
    if (sorts_again()) {
      return CommitWithIndexes(*indexes_, staged, staging_, resolver_, report, monitor_);
    }
    Result<size_t> loaded = indexes_->data().Load(staging_, staged.manifest);
    if (!loaded && loaded.error().code == ErrorCode::kPartlyApplied) {
      std::string& advice = loaded.error().advice;
      advice += advice.empty() ? "" : " ";
      advice += "To finish, run the job again.";
    }
    TRY(loaded);
    return {};
  }

 private:
  phoenix::Table table_;
  std::unique_ptr<PhoenixIndexes> indexes_;
  ScopedDirectory staging_;
  Resolver& resolver_;
  JobMonitor& monitor_;
};

}  // namespace

Result<std::unique_ptr<WriteTarget>> OpenPhoenixTarget(const WriteOptions& options,
                                                       LayoutChoice& layouts, Resolver& resolver,
                                                       JobMonitor& monitor) {
  auto found = TRY(FindPhoenixTable({.name = options.to}, resolver, monitor, WithViews::kYes));
  if (!found) return nullptr;
  phoenix::Table table = found->table;
  TRY(phoenix::CheckWritable(table));
  if (table.kind == phoenix::TableKind::kView)
    found = TRY(FindBase(table.physical, resolver, monitor));

  auto indexes = TRY(PhoenixIndexes::Open(*std::move(found), options.layout, resolver, monitor));
  LiveTable& data = indexes->data();
  TRY(data.CheckWritable(table.Families()));
  if (!indexes->indexes().empty()) TRY(indexes->CheckOldRows());
  layouts.Follow({data.descriptor(), TRY(data.SplitRows())});
  layouts.KeepModelRegions();
  ScopedDirectory staging = TRY(data.MakeStaging(options.staging));
  return std::make_unique<ToPhoenix>(std::move(table), std::move(indexes), std::move(staging),
                                     resolver, monitor);
}

}  // namespace hbulk
