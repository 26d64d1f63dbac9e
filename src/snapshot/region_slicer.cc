#include "snapshot/region_slicer.h"

#include <algorithm>
#include <utility>

#include "base/escape.h"
#include "base/strings.h"
#include "base/threads.h"
#include "snapshot/block_picker.h"
#include "snapshot/family_rules.h"

namespace hbulk::snapshot {
namespace {

// A directory may have thousands of files, one after another in key order. With more than this,
// all are closed after the survey, and opened again when their turn comes.
constexpr size_t kMaxKeptOpen = 32;

// So that a slice of tiny files does not hold hundreds open.
constexpr size_t kMaxFilesEndingInSlice = 4;

constexpr uint64_t kReadsPerPart = 4;

// Each cut has a block of each overlapping file read twice. With more than a few files, slices grow
// to hold that down to a part of all reading.
constexpr size_t kFewFiles = 8;
constexpr uint64_t kNewBytesPerRepeated = 2;

constexpr auto kLater = [](const auto* a, const auto* b) { return a->next_row > b->next_row; };

}  // namespace

// One file's way through the slices.
struct RegionSlicer::Lane {
  const StoreFile* stored = nullptr;
  size_t family = 0;

  // From the survey.
  OpenFile::Rank rank;
  bool wanted = false;
  RowRange rows;

  bool finished = false;
  std::string next_row;  // The blocks still to come add no row before this.
  std::shared_ptr<const OpenFile> file;
  std::unique_ptr<BlockPicker> picker;

  // In the slice being built.
  std::vector<hfile::BlockHandle> blocks;
  std::string indexed_start;
  RowRange inner_rows;
  RowRange last_rows;         // Of the last of the blocks.
  uint64_t block_memory = 0;  // Of the largest.

  uint64_t index_memory = 0;
  uint64_t counted = 0;  // In `memory_`.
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
  lane.rows = rows;
  lane.next_row = rows.start;
  lane.index_memory = file->IndexMemory();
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
    lane.block_memory += Growth(lane);
    lane.inner_rows.stop = std::exchange(lane.last_rows, lane.picker->rows()).stop;
    if (lane.blocks.size() == 1) lane.inner_rows.start = lane.last_rows.start;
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

bool RegionSlicer::IsFull(size_t files_ended) const {
  return size_ >= min_size_ && (size_ >= TargetSize() || files_ended >= kMaxFilesEndingInSlice);
}

uint64_t RegionSlicer::Growth(const Lane& lane) {
  if (!lane.picker) return lane.index_memory;
  return std::max(lane.file->BlockMemory(lane.picker->block().size), lane.block_memory) -
         lane.block_memory;
}

void RegionSlicer::Recount(Lane& lane) {
  const bool open = lane.picker || !lane.blocks.empty();
  memory_ -= std::exchange(lane.counted, open ? lane.index_memory + lane.block_memory : 0);
  memory_ += lane.counted;
}

// Takes the files still to come for like those so far, so that the advice lasts for the region.
Failure RegionSlicer::TooManyFiles(const Lane& last) const {
  std::vector<std::pair<std::string_view, int>> edges;
  for (const Lane& lane : lanes_) {
    if (!lane.wanted) continue;
    edges.emplace_back(lane.rows.start, 1);
    edges.emplace_back(lane.rows.stop, -1);
  }
  std::ranges::sort(edges);
  size_t overlap = 0;
  size_t peak = 1;
  for (const auto& [row, step] : edges) peak = std::max(peak, overlap += step);

  const uint64_t each = std::ranges::max_element(lanes_, {}, &Lane::counted)->counted;
  const std::string what =
      peak == 1 ? "a block of " + Printable(last.stored->places.front().Url())
                : fmt::format("a block of each of {} that overlap{}", Counted(peak, "file"),
                              region_.name.empty() ? "" : " in region " + Printable(region_.name));
  return NeedsMoreMemory(what, std::max(memory_, peak * each), sizes_.memory);
}

std::vector<FilePart> RegionSlicer::CutAt(const std::string& stop) {
  const RowRange rows{std::exchange(start_, stop), stop};
  std::ranges::sort(in_use_);
  std::vector<FilePart> parts;
  uint64_t repeated = 0;
  for (Lane* lane : std::exchange(in_use_, {})) {
    parts.push_back({.file = lane->file,
                     .rows = rows.Intersect(lane->file->half),
                     .blocks = std::exchange(lane->blocks, {}),
                     .indexed_rows = {lane->indexed_start, lane->last_rows.stop},
                     .inner_rows = lane->inner_rows,
                     .memory = std::exchange(lane->block_memory, 0)});
    const RowRange rest = lane->file->half.Intersect({stop, lane->last_rows.stop});
    if (!stop.empty() && !Overlapping(selection_.ranges, rest).empty()) {
      in_use_.push_back(lane);
      lane->blocks = {parts.back().blocks.back()};
      lane->indexed_start = lane->last_rows.start;
      lane->block_memory = lane->file->BlockMemory(lane->blocks.back().size);
      repeated += lane->blocks.back().size;
    } else if (lane->finished) {
      lane->file.reset();
    }
    Recount(*lane);
  }
  min_size_ = in_use_.size() > kFewFiles ? kNewBytesPerRepeated * repeated : 0;
  return parts;
}

Result<Slice> RegionSlicer::Next() {
  size_t files_ended = 0;
  std::string last_row;
  while (!queue_.empty()) {
    Lane& lane = *queue_.front();
    if (size_ > 0 && lane.next_row > last_row &&
        (IsFull(files_ended) || memory_ + Growth(lane) > sizes_.memory)) {
      break;
    }
    if (lane.picker) last_row = lane.next_row;  // Opening a file adds no block.
    std::ranges::pop_heap(queue_, kLater);
    if (TRY(Advance(lane))) {
      std::ranges::push_heap(queue_, kLater);
    } else {
      queue_.pop_back();
      ++files_ended;
    }
    Recount(lane);
    if (memory_ > sizes_.memory) return TooManyFiles(lane);
  }
  const uint64_t memory = memory_;
  return Slice{.size = std::exchange(size_, 0),
               .parts = CutAt(queue_.empty() ? "" : queue_.front()->next_row),
               .memory = memory};
}

}  // namespace hbulk::snapshot
