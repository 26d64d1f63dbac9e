#include "job/row_gatherer.h"

namespace hbulk {
namespace {

// Hundreds of usual rows, which stay in a core's own cache.
constexpr size_t kUsualCells = 2048;
constexpr size_t kUsualBytes = 64 * kKiB;

size_t SizeOf(const Cell& cell) {
  return cell.row.size() + cell.family.size() + cell.qualifier.size() + cell.value.size() +
         cell.tags.size();
}

}  // namespace

bool RowGatherer::Take() {
  // The list of cells grows by doubling, so it gets a quarter to fill, and the bytes half.
  const size_t max_cells = max_size_ / 4 / sizeof(Cell);
  if (cells_.empty()) out_ = bytes_.Room(std::max(max_size_ / 2, SizeOf(pending_[0])));
  const char* source_row = nullptr;
  PaddedView row = cells_.empty() ? PaddedView() : cells_.back().row;
  PaddedView family = cells_.empty() ? PaddedView() : cells_.back().family;
  for (; !pending_.empty(); pending_ = pending_.subspan(1)) {
    const Cell& cell = pending_.front();
    const size_t size = out_ - bytes_.data();
    const bool starts_group = std::exchange(source_row, cell.row.data()) != cell.row.data();
    const bool starts_row = starts_group && !Equal(cell.row, row);
    if (starts_row && (cells_.size() >= kUsualCells || size >= kUsualBytes)) return false;
    if (!cells_.empty() && (cells_.size() >= max_cells || size + SizeOf(cell) > max_size_ / 2)) {
      cut_short_ = !starts_row;
      return false;
    }
    if (starts_row) row = Keep(cell.row);
    if (starts_group && !Equal(cell.family, family)) family = Keep(cell.family);
    Cell& kept = cells_.emplace_back(cell);
    kept.row = row;
    kept.family = family;
    kept.qualifier = Keep(cell.qualifier);
    kept.value = Keep(cell.value);
    kept.tags = cell.tags.empty() ? PaddedView() : Keep(cell.tags);
  }
  return true;
}

Result<std::span<const Cell>> RowGatherer::Next() {
  cells_.clear();
  cut_short_ = false;
  do {
    if (pending_.empty()) pending_ = TRY(scanner_.Next());
  } while (!pending_.empty() && Take());
  return cells_;
}

}  // namespace hbulk
