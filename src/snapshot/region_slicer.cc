#include "snapshot/region_slicer.h"

#include <algorithm>
#include <utility>

#include "base/escape.h"
#include "base/threads.h"
#include "snapshot/block_picker.h"
#include "snapshot/family_rules.h"

namespace hbulk::snapshot {
namespace {

// Opening mostly waits for the file system.
constexpr size_t kOpeningThreads = 8;

// A directory may have thousands of files, one after another in key order. With more than this,
// all are closed after the survey, and opened again when their turn comes.
constexpr size_t kMaxKeptOpen = 32;

// So that a slice of tiny files does not hold hundreds open.
constexpr size_t kMaxFilesEndingInSlice = 4;

constexpr uint64_t kReadsPerPart = 4;

constexpr auto kLater = [](const auto* a, const auto* b) { return a->next_row > b->next_row; };

}  // namespace

// One file's way through the slices.
struct RegionSlicer::Lane {
  const StoreFile* stored = nullptr;
  size_t family = 0;

  // From the survey.
  OpenFile::Rank rank;
  bool wanted = false;

  bool finished = false;
  std::string next_row;  // The blocks still to come add no row before this.
  std::shared_ptr<const OpenFile> file;
  std::unique_ptr<BlockPicker> picker;

  // In the slice being built.
  std::vector<hfile::BlockHandle> blocks;
  std::string indexed_start;
  RowRange last_rows;  // Of the last of the blocks.
};

RegionSlicer::RegionSlicer(const TableDescriptor& table, const RegionFiles& region,
                           const Selection& selection, Sizes sizes, std::atomic<uint64_t>& meter)
    : table_(table), region_(region), selection_(selection), sizes_(sizes), meter_(meter) {}

RegionSlicer::~RegionSlicer() = default;

Status RegionSlicer::Survey(Lane& lane) const {
  std::shared_ptr<const OpenFile> file = TRY(OpenFile::Open(*lane.stored, lane.family, meter_));
  if (file->reader.cells() == 0) return {};
  const RowRange rows = file->Rows();
  if (!rows.empty() && rows.Intersect({region_.start_row, region_.stop_row}) != rows) {
    return Fail(ErrorCode::kCorrupt,
                "{} has the rows {} to {}, which are not all in its region, {}",
                file->reader.source().url, Quoted(file->reader.first_key().row),
                Quoted(file->reader.last_key().row), Printable(region_.name));
  }
  const std::optional<hfile::TimeRange> times = file->reader.info().time_range();
  lane.wanted = !Overlapping(selection_.ranges, rows).empty() &&
                (!times || FamilyRules(table_.families[lane.family], selection_).Needs(*times));
  lane.rank = file->rank;
  lane.next_row = rows.start;
  if (lane.wanted && lanes_.size() <= kMaxKeptOpen) lane.file = std::move(file);
  return {};
}

Status RegionSlicer::Survey() {
  for (size_t family = 0; family < region_.stores.size(); ++family) {
    if (!selection_.HasFamily(table_.families[family].name)) continue;
    for (const StoreFile& file : region_.stores[family]) lanes_.push_back({&file, family});
  }
  TRY(ParallelFor(lanes_.size(), kOpeningThreads, [&](size_t i) { return Survey(lanes_[i]); }));
  std::ranges::sort(lanes_, [](const Lane& a, const Lane& b) {
    return std::tie(a.family, b.rank) < std::tie(b.family, a.rank);
  });
  for (Lane& lane : lanes_) {
    if (lane.wanted) queue_.push_back(&lane);
  }
  std::ranges::make_heap(queue_, kLater);
  return {};
}

Result<bool> RegionSlicer::Advance(Lane& lane) {
  if (!lane.picker) {
    if (!lane.file) lane.file = TRY(OpenFile::Open(*lane.stored, lane.family, meter_));
    lane.picker = std::make_unique<BlockPicker>(*lane.file, selection_.ranges);
  } else {
    lane.last_rows = lane.picker->rows();
    if (lane.blocks.empty()) {
      in_use_.push_back(&lane);
      lane.indexed_start = lane.last_rows.start;
    }
    lane.blocks.push_back(lane.picker->block());
    size_ += lane.blocks.back().size;
  }
  lane.finished = !TRY(lane.picker->Next());
  if (lane.finished) {
    lane.picker.reset();
    if (lane.blocks.empty()) lane.file.reset();
    return false;
  }
  lane.next_row = std::max(lane.next_row, lane.picker->rows().start);
  return true;
}

uint64_t RegionSlicer::TargetSize() const {
  const uint64_t read_size = in_use_.front()->file->reader.source().good_read_size;
  return std::clamp(in_use_.size() * kReadsPerPart * read_size, sizes_.min, sizes_.max);
}

std::vector<FilePart> RegionSlicer::CutAt(const std::string& stop) {
  const RowRange rows{std::exchange(start_, stop), stop};
  std::ranges::sort(in_use_);
  std::vector<FilePart> parts;
  for (Lane* lane : std::exchange(in_use_, {})) {
    parts.push_back({.file = lane->file,
                     .rows = rows.Intersect(lane->file->half),
                     .blocks = std::exchange(lane->blocks, {}),
                     .indexed_rows = {lane->indexed_start, lane->last_rows.stop}});
    const RowRange rest = lane->file->half.Intersect({stop, lane->last_rows.stop});
    if (!stop.empty() && !Overlapping(selection_.ranges, rest).empty()) {
      in_use_.push_back(lane);
      lane->blocks = {parts.back().blocks.back()};
      lane->indexed_start = lane->last_rows.start;
    } else if (lane->finished) {
      lane->file.reset();
    }
  }
  return parts;
}

Result<Slice> RegionSlicer::Next() {
  size_t files_ended = 0;
  std::string last_row;
  while (!queue_.empty()) {
    Lane& lane = *queue_.front();
    if (size_ > 0 && lane.next_row > last_row &&
        (size_ >= TargetSize() || files_ended >= kMaxFilesEndingInSlice)) {
      break;
    }
    last_row = lane.next_row;
    std::ranges::pop_heap(queue_, kLater);
    if (TRY(Advance(lane))) {
      std::ranges::push_heap(queue_, kLater);
    } else {
      queue_.pop_back();
      ++files_ended;
    }
  }
  return Slice{.size = std::exchange(size_, 0),
               .parts = CutAt(queue_.empty() ? "" : queue_.front()->next_row)};
}

}  // namespace hbulk::snapshot
