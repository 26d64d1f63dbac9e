#include "snapshot/merger.h"

#include <algorithm>
#include <tuple>

namespace hbulk::snapshot {

bool Merger::LeadsInRow(const Cell& cell, Input& input, Input& other) {
  // Parts are sorted by family.
  if (input.reader.run().file->family != other.reader.run().file->family) {
    return input.part < other.part;
  }
  const Cell& head = other.head();
  if (const int order = Compare(cell.qualifier, head.qualifier); order != 0) return order < 0;
  // A file that was loaded without a sequence id has -1.
  const auto id = [](const Cell& of) { return static_cast<int64_t>(of.sequence_id); };
  return std::tuple(cell.timestamp, cell.type, id(cell), other.part) >
         std::tuple(head.timestamp, head.type, id(head), input.part);
}

size_t Merger::CountLeading(Input& input, Input& other) {
  const std::span<const Cell> cells = input.reader.run().cells;
  const PaddedView other_row = other.head().row;
  auto cell = cells.begin();
  while (cell != cells.end()) {
    const int order = Compare(cell->row, other_row);
    if (order > 0) break;
    const char* const row = cell->row.data();
    for (; cell != cells.end() && cell->row.data() == row; ++cell) {
      if (order == 0 && !LeadsInRow(*cell, input, other)) return cell - cells.begin();
    }
  }
  return cell - cells.begin();
}

Status Merger::Requeue() {
  Input* const input = queue_.back();
  if (input->reader.run().cells.empty()) {
    TRY(input->reader.Next());
    if (input->reader.run().cells.empty()) {
      queue_.pop_back();
      return {};
    }
  }
  // Stores have few files, and for few nothing beats insertion.
  const Cell& head = input->head();
  auto place = queue_.end() - 1;
  for (; place != queue_.begin(); --place) {
    const int order = Compare(head.row, place[-1]->head().row);
    if (order < 0 || (order == 0 && LeadsInRow(head, *input, *place[-1]))) break;
    *place = place[-1];
  }
  *place = input;
  return {};
}

Status Merger::Start(std::span<const FilePart> parts) {
  queue_.clear();
  inputs_.resize(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    inputs_[i].part = i;
    inputs_[i].reader.Start(parts[i], ranges_, table_.families[parts[i].file->family].name,
                            memory_ / parts.size());
    queue_.push_back(&inputs_[i]);
    TRY(Requeue());
  }
  return {};
}

Status Merger::Next(Run& run) {
  if (!queue_.empty()) TRY(Requeue());
  if (queue_.empty()) {
    run.cells = {};
    return {};
  }
  Input& input = *queue_.back();
  std::span<Cell>& cells = input.reader.run().cells;
  const size_t count = queue_.size() == 1 ? cells.size() : CountLeading(input, *queue_.end()[-2]);
  run = input.reader.run();
  run.cells = cells.first(count);
  cells = cells.subspan(count);
  return {};
}

}  // namespace hbulk::snapshot
