#include "job/commit.h"

#include <filesystem>
#include <mutex>

#include "base/testing.h"
#include "fs/local.h"
#include "hfile/scanner.h"
#include "job/family_writer.h"
#include "job/hfile_directory.h"

namespace hbulk {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

// Where a call may stop, in the order in which HBase gets there.
enum class Step { kNowhere, kFirstPassing, kAllPassing, kFirstLoaded, kAllLoaded };

Location Local(const std::string& path) { return {LocalFileSystem(), path}; }

// Each cell as "row/tags", sorted, from all the files under `directory`.
std::vector<std::string> CellsUnder(const std::string& directory) {
  std::vector<std::string> cells;
  for (const auto& entry : fs::recursive_directory_iterator(directory)) {
    if (entry.is_directory() || IsHidden(entry.path().string())) continue;
    const auto reader = Must(hfile::Reader::Open(Local(entry.path()), entry.file_size()));
    hfile::Scanner scanner(reader);
    for (auto batch = Must(scanner.Next()); !batch.empty(); batch = Must(scanner.Next())) {
      for (const Cell& cell : batch) cells.push_back(std::string(cell.row) + "/" += cell.tags);
    }
  }
  std::ranges::sort(cells);
  return cells;
}

// Moves files as HBase does, and fails where `fault_` says.
class CommitTest : public testing::Test, public RegionServers {
 protected:
  struct Fault {
    Step after = Step::kNowhere;
    bool unanswered = false;
  };

  CommitTest() { fs::create_directory(dir_ / "table"); }

  // One cell for each letter of `rows`.
  void Stage(const std::string& family, std::string_view rows) {
    const hfile::Layout layout{.family = {.name = family}, .tags = true};
    hfile::BlockEncoder encoder(layout);
    const Buffer tags(family);
    const RowCell cell{.tags = tags.view()};
    for (const char row : rows) Must(encoder.Add(Buffer({&row, 1}).view(), {&cell, 1}));
    encoder.Flush();
    FamilyWriter writer(staging_->location(), layout, UINT64_MAX);
    Must(writer.Append(encoder.batch()));
    Must(writer.Finish(files_));
  }

  Result<size_t> Commit() {
    auto result = CommitFiles(*this, table_, *staging_, files_, retry_seconds_, monitor_);
    staging_.reset();
    return result;
  }

  Result<std::vector<Region>> Regions() override {
    std::vector<Region> regions = {{.name = "first", .server = Endpoint()}};
    for (const char split : splits_) {
      regions.back().end_row = {split};
      regions.push_back({{split}, {split}, "", Endpoint()});
    }
    return regions;
  }

  Result<BulkToken> Prepare() override { return BulkToken{"token", dir_ / "token", handover_}; }

  void Cleanup(const BulkToken& token) override { fs::remove_all(token.path); }

  CallOutcome Load(const Region& region, const BulkLoadCall& call) override {
    const std::scoped_lock lock(mutex_);
    const std::optional<Fault> fault = fault_(calls_++, region);
    const Step last = fault ? fault->after : Step::kAllLoaded;
    for (size_t i = 0; i < call.files.size(); ++i) {
      if (last < (i == 0 ? Step::kFirstPassing : Step::kAllPassing)) break;
      const fs::path source = call.files[i].url.substr(7);
      const fs::path passing = fs::path(dir_ / "token") / call.files[i].family / source.filename();
      fs::create_directories(passing.parent_path());
      call.copy ? fs::copy(source, passing) : fs::rename(source, passing);
      if (last < (i == 0 ? Step::kFirstLoaded : Step::kAllLoaded)) continue;
      const fs::path loaded = dir_ / ("table/" + RandomId());
      handover_ == Handover::kLocalCopy ? fs::copy(passing, loaded) : fs::rename(passing, loaded);
    }
    if (!fault) return {};
    return {Fail(fault->unanswered ? ErrorCode::kIo : ErrorCode::kRemote, "fault"),
            fault->unanswered};
  }

  TempDir dir_;
  const TableDescriptor table_{.name = {.qualifier = "t"}};
  std::optional<ScopedDirectory> staging_ =
      Must(ScopedDirectory::Make(Local(dir_ / "it's staged"), "", Access::kOwnerOnly));
  const std::string staging_path_ = staging_->location().path;
  Manifest files_;
  JobMonitor monitor_;
  double retry_seconds_ = 10;

  std::string splits_;
  Handover handover_ = Handover::kMove;
  std::function<std::optional<Fault>(int call, const Region&)> fault_;
  std::mutex mutex_;
  int calls_ = 0;
};

class CommitFaultTest : public CommitTest,
                        public testing::WithParamInterface<std::tuple<int, bool>> {};

TEST_P(CommitFaultTest, EveryCellLoadsExactlyOnceWhereverACallStops) {
  Stage("f", "ab");
  Stage("g", "b");
  const Fault fault{static_cast<Step>(std::get<0>(GetParam())), std::get<1>(GetParam())};
  fault_ = [&](int call, const Region&) { return call == 0 ? std::optional(fault) : std::nullopt; };
  EXPECT_EQ(Must(Commit()), 1);
  EXPECT_THAT(CellsUnder(dir_ / "table"), ElementsAre("a/f", "b/f", "b/g"));
  EXPECT_FALSE(fs::exists(dir_ / "token") || fs::exists(staging_path_));
}

INSTANTIATE_TEST_SUITE_P(, CommitFaultTest,
                         testing::Combine(testing::Range(0, 5), testing::Bool()));

TEST_F(CommitTest, ASplitDuringTheLoadCutsTheFileAndKeepsItsTags) {
  Stage("f", "acx");
  fault_ = [&](int call, const Region&) {
    splits_ = "cmn";
    return call == 0 ? std::optional(Fault()) : std::nullopt;
  };
  EXPECT_EQ(Must(Commit()), 3);
  EXPECT_THAT(CellsUnder(dir_ / "table"), ElementsAre("a/f", "c/f", "x/f"));
}

TEST_F(CommitTest, WhenOneRegionKeepsRefusingTheRestIsKeptReadyToLoad) {
  Stage("f", "axy");
  splits_ = "m";
  fault_ = [](int, const Region& region) {
    return region.name == "m" ? std::optional(Fault{Step::kAllPassing}) : std::nullopt;
  };
  const Error error = Commit().error();
  EXPECT_EQ(error.code, ErrorCode::kPartlyApplied);
  EXPECT_THAT(error.state, HasSubstr("t holds 1 of the job's 3 cells."));
  EXPECT_THAT(error.advice, HasSubstr("hbulk load 'file://" + dir_ / "it'\\''s staged/"));
  EXPECT_THAT(CellsUnder(staging_path_), ElementsAre("x/f", "y/f"));
  EXPECT_EQ(Must(ListHFiles(Local(staging_path_))).manifest.value().size(), 1);
}

TEST_F(CommitTest, WhenNothingLoadsItSaysSoAndLeavesNoLitter) {
  Stage("f", "a");
  handover_ = Handover::kLocalCopy;
  fault_ = [](int, const Region&) { return Fault(); };
  const Error error = Commit().error();
  EXPECT_EQ(error.code, ErrorCode::kRemote);
  EXPECT_EQ(error.state, "Nothing was loaded into t.");
  EXPECT_FALSE(fs::exists(dir_ / "token") || fs::exists(staging_path_));
}

TEST_F(CommitTest, AnUnansweredCopyIsNeverReportedAsNothingLoaded) {
  Stage("f", "a");
  handover_ = Handover::kCopy;
  retry_seconds_ = 0;
  fault_ = [](int, const Region&) { return Fault{Step::kAllLoaded, true}; };
  EXPECT_THAT(Commit().error().state, HasSubstr("at least 0 of"));
  EXPECT_THAT(CellsUnder(staging_path_), ElementsAre("a/f"));
}

TEST_F(CommitTest, CancellingTakesBackTheFilesOfACallInFlight) {
  Stage("f", "a");
  Stage("g", "a");
  fault_ = [&](int, const Region&) {
    monitor_.Cancel();
    return Fault{Step::kFirstLoaded, true};
  };
  EXPECT_EQ(Commit().error().code, ErrorCode::kPartlyApplied);
  EXPECT_THAT(CellsUnder(staging_path_), ElementsAre("a/g"));
}

TEST_F(CommitTest, AFileThatVanishesIsNotTakenForLoaded) {
  Stage("f", "a");
  fault_ = [&](int, const Region&) {
    fs::remove_all(staging_path_);
    return Fault();
  };
  EXPECT_THAT(ErrorText(Commit()), HasSubstr("has disappeared"));
}

TEST_F(CommitTest, AShortFileStopsTheLoadBeforeAnyCall) {
  Stage("f", "a");
  ++files_[0].size;
  EXPECT_THAT(ErrorText(Commit()), HasSubstr("bytes written to it"));
  EXPECT_EQ(calls_, 0);
}

}  // namespace
}  // namespace hbulk
