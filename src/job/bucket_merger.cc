#include "job/bucket_merger.h"

#include <malloc.h>

#include <algorithm>

namespace hbulk {

// The allocator would keep the scanners' memory for this thread.
void BucketMerger::FreeIfCrowded() {
  if (!ticket_ || !ticket_->IsCrowded()) return;
  inputs_.clear();
  ::malloc_trim(0);
}

Status BucketMerger::Start(BucketStretch stretch) {
  ticket_ = std::move(stretch.ticket);
  FreeIfCrowded();
  ticket_->Wait();
  resuming_ = std::move(stretch.whole);
  inputs_.resize(std::max(plan_.buckets(), resuming_.size()));
  for (size_t i = 0; i < inputs_.size(); ++i) {
    Input& input = inputs_[i];
    if (resuming_.empty()) {
      if (stretch.slices[i].parts.empty()) continue;
      if (!input.scanner) input.scanner = std::make_unique<snapshot::SliceScanner>(plan_.PlanOf(i));
      input.scanner->Start(std::move(stretch.slices[i]));
    } else {
      input.resuming = &resuming_[i];
    }
    TRY(Refill(input));
    if (!input.cells.empty()) heap_.push_back(&input);
  }
  std::ranges::sort(heap_, [](const Input* a, const Input* b) { return a->Precedes(*b); });
  return {};
}

Status BucketMerger::Refill(Input& input) {
  if (input.cells.empty()) {
    input.cells = TRY(input.resuming != nullptr ? input.resuming->Next() : input.scanner->Next());
  }
  if (!input.cells.empty()) input.key = input.cells.front().row.Skip(1);
  return {};
}

void BucketMerger::SiftDown() {
  Input* const moved = heap_.front();
  size_t at = 0;
  for (size_t child = 1; child < heap_.size(); child = 2 * at + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1]->Precedes(*heap_[child])) ++child;
    if (moved->Precedes(*heap_[child])) break;
    heap_[std::exchange(at, child)] = heap_[child];
  }
  heap_[at] = moved;
}

Result<std::span<const Cell>> BucketMerger::Next() {
  if (!heap_.empty()) {
    TRY(Refill(*heap_.front()));
    if (heap_.front()->cells.empty()) {
      heap_.front() = heap_.back();
      heap_.pop_back();
    }
  }
  if (heap_.empty()) {
    FreeIfCrowded();
    ticket_.reset();
    return {};
  }
  SiftDown();
  std::span<const Cell>& cells = heap_.front()->cells;
  size_t count = heap_.size() == 1 ? cells.size() : 1;
  while (count < cells.size() && cells[count].row.data() == cells.front().row.data()) ++count;
  return std::exchange(cells, cells.subspan(count)).first(count);
}

}  // namespace hbulk
