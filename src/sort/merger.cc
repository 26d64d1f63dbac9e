#include "sort/merger.h"

#include <algorithm>
#include <utility>

namespace hbulk {

Result<Merger> Merger::Open(const Runs& runs, const KeyRange& range) {
  Merger merger;
  std::string_view lowest;
  std::string_view highest;
  for (const Run* run : runs) {
    if (run->last_key() < range.start || (range.stop && run->first_key() >= *range.stop)) continue;
    lowest = merger.inputs_.empty() ? run->first_key() : std::min(lowest, run->first_key());
    highest = std::max(highest, run->last_key());
    merger.inputs_.push_back({.cursor = TRY(run->Open(range))});
  }
  lowest = std::max<std::string_view>(lowest, range.start);
  if (range.stop) highest = std::min<std::string_view>(highest, *range.stop);
  merger.shared_prefix_ = std::ranges::mismatch(lowest, highest).in1 - lowest.begin();

  merger.tree_.resize(std::max<size_t>(merger.inputs_.size(), 1));
  if (merger.inputs_.empty()) {
    merger.inputs_.emplace_back();
  } else {
    merger.tree_[0] = merger.Play(1);
  }
  TRY(merger.status_);
  return merger;
}

Merger::Player Merger::Play(size_t node) {
  if (node >= inputs_.size()) {
    const size_t input = node - inputs_.size();
    return {Advance(inputs_[input]), input};
  }
  Player winner = Play(2 * node);
  tree_[node] = Play(2 * node + 1);
  if (Beats(tree_[node], winner)) std::swap(tree_[node], winner);
  return winner;
}

bool Merger::BeatsOnTie(Player a, Player b) const {
  const Fragment first = inputs_[a.input].current;
  const Fragment second = inputs_[b.input].current;
  return first && (!second || first < second);
}

bool Merger::Refill(Input& input) {
  const auto batch = input.cursor->Next();
  if (!batch) {
    status_ = std::unexpected(batch.error());
    for (Input& other : inputs_) other.current = {};
    return false;
  }
  input.current = {};
  input.ahead = *batch;
  return !batch->empty();
}

}  // namespace hbulk
