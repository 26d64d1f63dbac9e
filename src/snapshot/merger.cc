#include "snapshot/merger.h"

#include <algorithm>
#include <tuple>

#include "snapshot/open_file.h"

namespace hbulk::snapshot {

int Merger::Input::CompareRow(const Cell& cell, Input& other) {
  const int order = Compare(cell.row, other.head().row);
  return order != 0 ? order : static_cast<int>(reader.run().family - other.reader.run().family);
}

bool Merger::Input::LeadsInRow(Input& other) {
  const Cell& ours = head();
  const Cell& theirs = other.head();
  if (const int order = Compare(ours.qualifier, theirs.qualifier); order != 0) return order < 0;
  // A file that was loaded without a sequence id has -1.
  const auto id = [](const Cell& cell) { return static_cast<int64_t>(cell.sequence_id); };
  return std::tuple(ours.timestamp, ours.type, id(ours), other.part) >
         std::tuple(theirs.timestamp, theirs.type, id(theirs), part);
}

void Merger::Start(std::span<const FilePart> parts) {
  queue_.clear();
  lent_.clear();
  inputs_.resize(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    inputs_[i].part = i;
    inputs_[i].reader.Start(parts[i], ranges_, table_.families[parts[i].file->family].name,
                            memory_ / parts.size());
    lent_.push_back(&inputs_[i]);
  }
}

Status Merger::Enqueue(Input& input) {
  if (input.cells().empty()) TRY(input.reader.Next());
  if (input.cells().empty()) return {};
  // Stores have few files, and for few nothing beats insertion.
  queue_.push_back(&input);
  auto place = queue_.end() - 1;
  for (; place != queue_.begin() && input.CompareRow(input.head(), *place[-1]) > 0; --place) {
    *place = place[-1];
  }
  *place = &input;
  return {};
}

std::span<Cell> Merger::TakeLeadingRows() {
  Input& input = *lent_.front();
  const std::span<Cell> cells = input.cells();
  size_t count = queue_.empty() ? cells.size() : 1;
  while (count < cells.size() && (cells[count].row.data() == cells[count - 1].row.data() ||
                                  input.CompareRow(cells[count], *queue_.back()) < 0)) {
    ++count;
  }
  input.cells() = cells.subspan(count);
  return cells.first(count);
}

std::span<Cell> Merger::TakeSharedRow() {
  const PaddedView row = lent_.front()->head().row;
  shared_row_.clear();
  for (in_row_ = lent_; !in_row_.empty();) {
    const auto first =
        std::ranges::min_element(in_row_, [](Input* a, Input* b) { return a->LeadsInRow(*b); });
    Input& input = **first;
    const Cell& cell = input.head();
    shared_row_.emplace_back(cell).row = row;
    input.cells() = input.cells().subspan(1);
    // Its next batch may go on with the row, and will overwrite this one.
    if (input.cells().empty()) break;
    if (input.head().row.data() != cell.row.data()) in_row_.erase(first);
  }
  return shared_row_;
}

Status Merger::Next(Run& run) {
  for (Input* input : lent_) TRY(Enqueue(*input));
  lent_.clear();
  while (!queue_.empty() &&
         (lent_.empty() || lent_[0]->CompareRow(lent_[0]->head(), *queue_.back()) == 0)) {
    lent_.push_back(queue_.back());
    queue_.pop_back();
  }
  if (lent_.empty()) {
    run = {};
  } else if (lent_.size() == 1) {
    run = lent_[0]->reader.run();
    run.cells = TakeLeadingRows();
  } else {
    run = {.cells = TakeSharedRow(), .family = lent_[0]->reader.run().family};
  }
  return {};
}

}  // namespace hbulk::snapshot
