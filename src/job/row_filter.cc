#include "job/row_filter.h"

#include <algorithm>
#include <ranges>

#include "base/escape.h"

namespace hbulk {
namespace {

using expr::State;

std::optional<std::string> FlawOfKey(const expr::Evaluator& evaluator, const expr::Values& keys,
                                     size_t row) {
  if (keys.states[row] == State::kFailed) return "--key: " + evaluator.WhyFailed(row);
  if (keys.states[row] == State::kNull) return "the new key is NULL";
  const size_t size = keys.bytes[row].size();
  if (size == 0) return "the new key is empty";
  if (size <= kMaxRowSize) return std::nullopt;
  return fmt::format("the new key has {} bytes, more than HBase's {}", size, kMaxRowSize);
}

}  // namespace

RowFilter::RowFilter(snapshot::ScanPlan& plan, const ScanInput& input)
    : input_(input), scanner_(plan), inputs_(1 + input.expressions.columns.size()) {
  const RowExpressions& expressions = input.expressions;
  if (expressions.where) where_.emplace(*expressions.where);
  if (expressions.key) key_.emplace(*expressions.key);
  for (const ColumnName& column : expressions.columns) {
    finder_.Add(column.family, column.qualifier);
    hidden_.push_back(!IsSelected(input.selection, column));
  }
  // With several families, the scanner yields one row at a time.
  if (!expressions.columns.empty() || input.table.descriptor.families.size() > 1) {
    gatherer_.emplace(scanner_, input.GatheringSize());
  }
}

void RowFilter::Start(snapshot::Slice slice) {
  scanner_.Start(std::move(slice));
  if (gatherer_) gatherer_->Reset();
  batch_ = {};
  last_row_.Clear();
}

void RowFilter::CollectInputs() {
  std::vector<PaddedView>& rows = inputs_[0].bytes;
  rows.clear();
  for (const Cell& cell : batch_) {
    if (rows.empty() || rows.back().data() != cell.row.data()) rows.push_back(cell.row);
  }
  inputs_[0].states.assign(rows.size(), State::kValue);
  if (inputs_.size() == 1) return;

  for (expr::Values& column : inputs_ | std::views::drop(1)) {
    column.states.assign(rows.size(), State::kNull);
    column.bytes.assign(rows.size(), {});
  }
  size_t row = 0;
  for (const Cell& cell : batch_) {
    if (rows[row].data() != cell.row.data()) ++row;
    if (const std::optional<size_t> found = finder_.Find(cell)) {
      expr::Values& column = inputs_[1 + *found];
      if (std::exchange(column.states[row], State::kValue) == State::kNull) {
        column.bytes[row] = cell.value;
      }
    }
  }
}

// The row is too large to hold, so its few columns that count are read apart.
Status RowFilter::LookUpInputsOfLastRow() {
  const std::string row(batch_.back().row);
  snapshot::Selection selection = input_.selection;
  selection.ranges = {{row, row + '\0'}};
  selection.versions = 1;
  selection.columns.clear();
  for (const auto& [family, qualifier] : input_.expressions.columns) {
    selection.columns.push_back({family, qualifier});
  }
  const auto plan = TRY(snapshot::ScanPlan::Make(input_.table, std::move(selection),
                                                 {.memory = input_.GatheringSize()}));
  snapshot::SliceScanner scanner(*plan);
  looked_up_.resize(hidden_.size());
  while (std::optional<snapshot::Slice> slice = TRY(plan->Next())) {
    scanner.Start(*std::move(slice));
    for (std::span<const Cell> cells; !(cells = TRY(scanner.Next())).empty();) {
      for (const Cell& cell : cells) {
        const size_t column = finder_.Find(cell).value_or(0);
        looked_up_[column].Assign(cell.value);
        inputs_[1 + column].states.back() = State::kValue;
        inputs_[1 + column].bytes.back() = looked_up_[column].view();
      }
    }
  }
  return {};
}

Result<bool> RowFilter::Judge(size_t row, const expr::Values* where, const expr::Values* key) {
  std::optional<std::string> flaw;
  if (where != nullptr && where->states[row] == State::kFailed) {
    flaw = "--where: " + where_->WhyFailed(row);
  } else if (where != nullptr &&
             (where->states[row] == State::kNull || where->integers[row] == 0)) {
    return false;
  } else if (key != nullptr) {
    flaw = FlawOfKey(*key_, *key, row);
  }
  if (!flaw) return true;
  const PaddedView name = inputs_[0].bytes[row];
  if (!input_.expressions.on_bad_row) {
    return Fail(ErrorCode::kBadInput, "row {}: {}", Quoted(name), *flaw);
  }
  TRY(input_.expressions.on_bad_row(name, *flaw));
  return false;
}

Status RowFilter::Evaluate() {
  CollectInputs();
  const std::vector<PaddedView>& rows = inputs_[0].bytes;
  const bool continues = Equal(rows[0], last_row_.view());
  if (!hidden_.empty() && gatherer_->cut_short() && rows.size() > size_t{continues}) {
    TRY(LookUpInputsOfLastRow());
  }
  const expr::Values* where = where_ ? &where_->Evaluate(inputs_, rows.size()) : nullptr;
  const expr::Values* key = key_ ? &key_->Evaluate(inputs_, rows.size()) : nullptr;

  keys_.clear();
  if (continues) {
    continued_key_.swap(last_key_);
    keys_.push_back(continued_key_.view());
  }
  for (size_t row = keys_.size(); row < rows.size(); ++row) {
    const bool kept = TRY(Judge(row, where, key));
    keys_.push_back(!kept ? PaddedView() : key != nullptr ? key->bytes[row] : rows[row]);
  }
  last_row_.Assign(rows.back());
  last_key_.Assign(keys_.back());
  return {};
}

void RowFilter::DropCells() {
  const bool hides = std::ranges::contains(hidden_, true);
  if (!hides && std::ranges::none_of(keys_, &PaddedView::empty)) return;
  kept_cells_.clear();
  size_t row = 0;
  size_t kept_rows = 0;
  for (const Cell& cell : batch_) {
    if (inputs_[0].bytes[row].data() != cell.row.data()) ++row;
    if (keys_[row].empty()) continue;
    if (const auto column = hides ? finder_.Find(cell) : std::nullopt; column && hidden_[*column]) {
      continue;
    }
    if (kept_cells_.empty() || kept_cells_.back().row.data() != cell.row.data()) {
      keys_[kept_rows++] = keys_[row];
    }
    kept_cells_.push_back(cell);
  }
  batch_ = kept_cells_;
  keys_.resize(kept_rows);
}

Result<std::span<const Cell>> RowFilter::NextKept() {
  while (batch_.empty()) {
    TRY(input_.monitor.CheckCancelled());
    batch_ = TRY(gatherer_ ? gatherer_->Next() : scanner_.Next());
    if (batch_.empty()) return {};
    TRY(Evaluate());
    DropCells();
    next_key_ = 0;
  }
  new_keys_ = std::span(keys_).subspan(next_key_);
  if (input_.table.descriptor.families.size() == 1) return std::exchange(batch_, {});

  // Callers take one family at a time.
  size_t count = 1;
  for (; count < batch_.size(); ++count) {
    if (batch_[count].row.data() != batch_[count - 1].row.data()) ++next_key_;
    if (batch_[count].family.data() != batch_[0].family.data()) break;
  }
  return std::exchange(batch_, batch_.subspan(count)).first(count);
}

}  // namespace hbulk
