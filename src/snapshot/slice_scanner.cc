#include "snapshot/slice_scanner.h"

#include <algorithm>
#include <utility>

#include "snapshot/merger.h"
#include "snapshot/mob_files.h"
#include "snapshot/visibility.h"

namespace hbulk::snapshot {
namespace {

// The rest of a scanner's memory is for decompressed blocks, indexes and MOB values.
constexpr uint64_t kShareForReads = 2;

}  // namespace

struct SliceScanner::Stages {
  const TableDescriptor& table;
  Merger merger;
  Visibility visibility;
  MobReader mob_reader;

  Slice slice;
  Run run;  // Visible, and not yet handed out.
};

SliceScanner::SliceScanner(ScanPlan& plan)
    : stages_(
          new Stages{.table = plan.table().descriptor,
                     .merger = Merger(plan.table().descriptor, plan.selection().ranges,
                                      plan.budget_.memory / plan.budget_.threads / kShareForReads),
                     .visibility = Visibility(plan.table().descriptor, plan.selection()),
                     .mob_reader = MobReader(*plan.mob_files_)}) {}

SliceScanner::~SliceScanner() = default;

void SliceScanner::Start(Slice slice) {
  stages_->slice = std::move(slice);
  stages_->merger.Start(stages_->slice.parts);
  stages_->run = {};
  stages_->visibility.Reset();
}

Result<std::span<const Cell>> SliceScanner::Next() {
  auto& [table, merger, visibility, mob_reader, slice, run] = *stages_;
  while (run.cells.empty()) {
    TRY(merger.Next(run));
    if (run.cells.empty()) {
      slice.parts.clear();  // Closes the files.
      return {};
    }
    TRY(visibility.Filter(run));
  }

  std::span<Cell> cells = run.cells;
  if (!run.plain && table.families[run.family].mob) {
    // Values may be large, so hold one at a time.
    if (const auto found = std::ranges::find_if(cells, IsMobReference); found != cells.end()) {
      TRY(mob_reader.Resolve(*found));
      cells = {cells.begin(), found + 1};
    }
  }
  run.cells = run.cells.subspan(cells.size());
  return cells;
}

}  // namespace hbulk::snapshot
