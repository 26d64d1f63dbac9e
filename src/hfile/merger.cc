#include "hfile/merger.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "hfile/scanner.h"

namespace hbulk::hfile {
namespace {

// The more files overlap, the smaller the reads of those that join them.
constexpr size_t kReadBudget = 16 * kMiB;

// Whether `a`, from input `a_input`, comes before `b`.
bool Precedes(const Cell& a, size_t a_input, const Cell& b, size_t b_input) {
  if (const int order = Compare(a.row, b.row); order != 0) return order < 0;
  if (const auto order = CellKey::Of(a) <=> CellKey::Of(b); order != 0) return order < 0;
  return std::pair(b.sequence_id, a_input) < std::pair(a.sequence_id, b_input);
}

// The heap's order, which puts the earliest cell on top.
constexpr auto kLater = [](const auto& a, const auto& b) {
  return Precedes(b->cells.front(), b->input, a->cells.front(), a->input);
};

// The first cell, and those after it that are `wanted`. Runs are mostly whole batches or short.
std::span<const Cell> Run(std::span<const Cell> cells, const auto& wanted) {
  if (wanted(cells.back())) return cells;
  return {cells.begin(), std::find_if_not(cells.begin() + 1, cells.end(), wanted)};
}

}  // namespace

struct Merger::Cursor {
  Cursor(size_t index, Reader opened, size_t read_size)
      : input(index), reader(std::move(opened)), scanner(reader, read_size) {}

  size_t input;
  Reader reader;
  Scanner scanner;
  std::span<const Cell> cells;  // Decoded, and not yet handed out.
  uint64_t offset = 0;
};

Merger::Merger(std::vector<MergeInput> inputs)
    : inputs_(std::move(inputs)), waiting_(inputs_.size()) {
  std::ranges::iota(waiting_, 0);
  std::ranges::sort(waiting_, std::greater(),
                    [&](size_t input) -> std::string_view { return inputs_[input].first_row; });
}

Merger::~Merger() = default;

// Puts the cursor on the heap, or closes it at its end.
Status Merger::Advance(std::unique_ptr<Cursor> cursor) {
  if (cursor->cells.empty()) {
    cursor->cells = TRY(cursor->scanner.Next());
    const uint64_t offset =
        cursor->cells.empty() ? cursor->reader.source().size : cursor->scanner.offset();
    bytes_passed_ += offset - std::exchange(cursor->offset, offset);
    if (cursor->cells.empty()) return {};
  }
  heap_.push_back(std::move(cursor));
  std::ranges::push_heap(heap_, kLater);
  return {};
}

Status Merger::OpenNext() {
  const size_t index = waiting_.back();
  waiting_.pop_back();
  Reader reader = TRY(Reader::Open(inputs_[index].location, inputs_[index].size));
  return Advance(
      std::make_unique<Cursor>(index, std::move(reader), kReadBudget / (heap_.size() + 1)));
}

Result<std::span<const Cell>> Merger::Next() {
  const auto before_waiting = [&](const Cell& cell) {
    return waiting_.empty() || cell.row < std::string_view(inputs_[waiting_.back()].first_row);
  };
  if (lent_) TRY(Advance(std::move(lent_)));
  while (!waiting_.empty() && (heap_.empty() || !before_waiting(heap_[0]->cells.front()))) {
    TRY(OpenNext());
  }
  if (heap_.empty()) return {};

  std::ranges::pop_heap(heap_, kLater);
  lent_ = std::move(heap_.back());
  heap_.pop_back();
  const std::span<const Cell> run = Run(lent_->cells, [&](const Cell& cell) {
    return before_waiting(cell) &&
           (heap_.empty() || Precedes(cell, lent_->input, heap_[0]->cells[0], heap_[0]->input));
  });
  lent_->cells = lent_->cells.subspan(run.size());
  return run;
}

}  // namespace hbulk::hfile
