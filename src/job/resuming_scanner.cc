#include "job/resuming_scanner.h"

#include <algorithm>

#include "job/range_reader.h"
#include "snapshot/slice_scanner.h"

namespace hbulk {
namespace {

// A slice is fetched whole, so what follows the last row copied is read for nothing.
constexpr size_t kSlicesPerRefill = 4;

void AppendSized(PaddedView bytes, Buffer& out) {
  out.AppendVarint(bytes.size());
  out.Append(bytes);
}

PaddedView LoadSized(const char*& in) {
  const size_t size = LoadVarint(in);
  return {std::exchange(in, in + size), size};
}

void AppendRun(std::span<const Cell> run, Buffer& out) {
  AppendSized(run.front().row, out);
  AppendSized(run.front().family, out);
  out.AppendVarint(run.size());
  for (const Cell& cell : run) {
    AppendSized(cell.qualifier, out);
    AppendSized(cell.value, out);
    out.AppendVarint(cell.timestamp);
  }
}

}  // namespace

Result<std::optional<std::string>> ResumingScanner::Copy(snapshot::ScanPlan& plan) {
  snapshot::SliceScanner scanner(plan);
  Buffer last_row;
  while (std::optional<snapshot::Slice> slice = TRY(plan.Next())) {
    TRY(input_.monitor.CheckCancelled());
    uint64_t stored_size = 0;
    for (const snapshot::FilePart& part : slice->parts) {
      // The first block was mostly in the slice before too.
      for (const hfile::BlockHandle& block : std::span(part.blocks).subspan(1))
        stored_size += block.size;
    }
    scanner.Start(*std::move(slice));
    for (std::span<const Cell> cells; !(cells = TRY(scanner.Next())).empty();) {
      while (!cells.empty()) {
        const PaddedView row = cells.front().row;
        if (held_.size() >= held_size_ && !Equal(row, last_row.view())) return std::string(row);
        last_row.Assign(row);
        const auto in_row = [&row](const Cell& cell) { return cell.row.data() == row.data(); };
        const size_t count = std::ranges::find_if_not(cells, in_row) - cells.begin();
        AppendRun(cells.first(count), held_);
        cells = cells.subspan(count);
      }
    }
    input_.monitor.Advance(stored_size);
  }
  return std::nullopt;
}

Status ResumingScanner::Refill() {
  if (held_.capacity() > 2 * held_size_) held_ = Buffer();
  held_.Clear();
  held_.Room(held_size_ + held_size_ / 8);
  next_ = 0;
  const auto plan = TRY(snapshot::ScanPlan::Make(
      input_.table, selection_,
      {.memory = reading_size_, .slice_size = held_size_ / kSlicesPerRefill + 1}));
  const std::optional<std::string> rest = TRY(Copy(*plan));
  meter_ += plan->bytes_read();
  selection_.ranges = rest ? Within(selection_.ranges, {*rest, ""}) : decltype(selection_.ranges)();
  return {};
}

Result<std::span<const Cell>> ResumingScanner::Next() {
  if (next_ == held_.size() && !selection_.ranges.empty()) TRY(Refill());
  if (next_ == held_.size()) return {};
  const char* in = held_.data() + next_;
  const PaddedView row = LoadSized(in);
  const PaddedView family = LoadSized(in);
  cells_.resize(LoadVarint(in));
  for (Cell& cell : cells_) {
    cell.row = row;
    cell.family = family;
    cell.qualifier = LoadSized(in);
    cell.value = LoadSized(in);
    cell.timestamp = static_cast<int64_t>(LoadVarint(in));
  }
  next_ = in - held_.data();
  return cells_;
}

}  // namespace hbulk
