#include "snapshot/merger.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "snapshot/open_file.h"

namespace hbulk::snapshot {
namespace {

// Adds `item` to `items`, which are in order with the first last.
template <typename T>
void InsertInOrder(std::vector<T*>& items, T* item, const auto& comes_before_item) {
  // Most stores have few files, and for few nothing beats insertion.
  if (constexpr size_t kFew = 16; items.size() > kFew) {
    items.insert(std::ranges::partition_point(items, std::not_fn(comes_before_item)), item);
    return;
  }
  items.push_back(item);
  auto place = items.end() - 1;
  for (; place != items.begin() && comes_before_item(place[-1]); --place) *place = place[-1];
  *place = item;
}

}  // namespace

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

void Merger::Start(std::span<const FilePart> parts, const ReadingRoom& room) {
  room_ = room;
  queue_.clear();
  lent_.clear();
  inputs_.resize(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    inputs_[i].part = i;
    inputs_[i].reader.Start(parts[i], ranges_, table_.families[parts[i].file->family].name, room_);
    lent_.push_back(&inputs_[i]);
  }
}

void Merger::Shrink() {
  Start({}, {});
  shared_row_ = std::vector<Cell>();
}

Status Merger::Enqueue(Input& input) {
  if (input.cells().empty()) TRY(input.reader.Next());
  if (input.cells().empty()) return {};
  InsertInOrder(queue_, &input,
                [&](Input* other) { return input.CompareRow(input.head(), *other) > 0; });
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
  const auto line_up = [this](Input* input) {
    InsertInOrder(in_row_, input, [&](Input* other) { return other->LeadsInRow(*input); });
  };
  in_row_.clear();
  std::ranges::for_each(lent_, line_up);
  while (!in_row_.empty()) {
    Input& input = *in_row_.back();
    in_row_.pop_back();
    const Cell& cell = input.head();
    shared_row_.emplace_back(cell).row = row;
    input.cells() = input.cells().subspan(1);
    // Its next batch may go on with the row, and will overwrite this one.
    if (input.cells().empty()) break;
    if (input.head().row.data() == cell.row.data()) line_up(&input);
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
