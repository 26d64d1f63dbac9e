#include "job/duplicate_filter.h"

#include <xxhash.h>

#include <utility>

namespace hbulk {

DuplicateFilter::Hash DuplicateFilter::HashOf(const RowCell& cell) {
  uint64_t seed = std::to_underlying(cell.type);
  if (!cell.tags.empty()) seed = XXH3_64bits_withSeed(cell.tags.data(), cell.tags.size(), seed);
  const XXH128_hash_t hash = XXH3_128bits_withSeed(cell.value.data(), cell.value.size(), seed);
  return {hash.low64, hash.high64};
}

DuplicateFilter::Clash DuplicateFilter::Add(std::vector<RecordCell>& cells, uint64_t position) {
  kept_.resize(columns_);
  for (const RecordCell& cell : cells) {
    const Kept& kept = kept_[cell.column->ordinal];
    if (kept.round == round_ && kept.hash != HashOf(cell.cell)) return {&cell, kept.position};
  }
  std::erase_if(
      cells, [&](const RecordCell& cell) { return kept_[cell.column->ordinal].round == round_; });
  for (const RecordCell& cell : cells) {
    kept_[cell.column->ordinal] = {round_, position, HashOf(cell.cell)};
  }
  return {};
}

}  // namespace hbulk
