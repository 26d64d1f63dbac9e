#include "job/cell_comparer.h"

#include <tuple>

#include "base/escape.h"
#include "snapshot/tags.h"

namespace hbulk {
namespace {

constexpr size_t kMaxShownValue = 200;

std::optional<std::string_view> TtlOf(const Cell& cell) {
  return cell.tags.empty() ? std::nullopt : FindTag(cell.tags, snapshot::TagType::kTtl);
}

std::optional<std::string> LineOf(const Cell* cell) {
  if (cell == nullptr) return std::nullopt;
  const std::string_view ttl = TtlOf(*cell).value_or("");
  return fmt::format(
      "{}\t{}\t{}\t{}\t{}\t{}{}{}", ToBinary(cell->row), ToBinary(cell->family),
      ToBinary(cell->qualifier), cell->timestamp, NameOf(cell->type),
      ToBinary(cell->value.First(kMaxShownValue)),
      cell->value.size() > kMaxShownValue ? fmt::format("\t({} bytes)", cell->value.size()) : "",
      ttl.size() == sizeof(int64_t) ? fmt::format("\t(TTL {} ms)", LoadBig<int64_t>(ttl.data()))
                                    : "");
}

}  // namespace

void CellComparer::EndRow() {
  if (!in_a_ && !in_b_) return;
  Differences::Counts& rows = found_.rows;
  ++(!in_b_ ? rows.only_in_a : !in_a_ ? rows.only_in_b : differs_ ? rows.changed : rows.same);
  in_a_ = in_b_ = differs_ = false;
}

void CellComparer::Count(const Cell* a, const Cell* b) {
  if (a == nullptr && mode_ == Comparing::kPutsOfA) return;
  if (const PaddedView row = (a != nullptr ? a : b)->row; !Equal(row, row_.view())) {
    EndRow();
    row_.Assign(row);
  }
  in_a_ |= a != nullptr;
  in_b_ |= b != nullptr;
  Differences::Counts& cells = found_.cells;
  if (a != nullptr && b != nullptr && Equal(a->value, b->value) &&
      (mode_ == Comparing::kValues || TtlOf(*a) == TtlOf(*b))) [[likely]] {
    ++cells.same;
    return;
  }
  differs_ = true;
  ++(b == nullptr ? cells.only_in_a : a == nullptr ? cells.only_in_b : cells.changed);
  if (found_.examples.size() < kMaxExamples) found_.examples.emplace_back(LineOf(a), LineOf(b));
}

int CellComparer::Order(const Cell& a, const Cell& b) {
  if (b.row.data() != matching_row_) {
    if (const int order = Compare(a.row, b.row); order != 0) return order;
    if (const int order = a.family.compare(b.family); order != 0) return order;
    matching_row_ = b.row.data();
  }
  const int order = Compare(a.qualifier, b.qualifier);
  if (order != 0 || mode_ == Comparing::kValues) return order;
  const auto versions = std::tie(b.timestamp, b.type) <=> std::tie(a.timestamp, a.type);
  return int{versions > 0} - int{versions < 0};
}

bool CellComparer::IsExpected(const Cell& a) {
  if (marker_family_ && (*marker_family_ != a.family.data() || !Equal(marker_row_.view(), a.row))) {
    marker_family_.reset();
    deletes_.StartRow();
  }
  if (!marker_family_ || !Equal(marker_qualifier_.view(), a.qualifier)) deletes_.StartColumn();
  if (!snapshot::IsMarker(a.type)) return !marker_family_ || !deletes_.Hides(a);
  deletes_.Add(a);
  marker_family_ = a.family.data();
  marker_row_.Assign(a.row);
  marker_qualifier_.Assign(a.qualifier);
  return false;
}

Status CellComparer::Match(const Cell& a) {
  while (true) {
    const Cell* const b = TRY(Peek());
    const int order = b != nullptr ? Order(a, *b) : -1;
    Count(order <= 0 ? &a : nullptr, order >= 0 ? b : nullptr);
    if (order >= 0) ahead_ = ahead_.subspan(1);
    if (order <= 0) return {};
  }
}

Status CellComparer::Add(PaddedView row, uint32_t family, std::span<const RowCell> cells) {
  Cell a;
  a.row = row;
  a.family = families_[family].view();
  matching_row_ = nullptr;
  for (const RowCell& cell : cells) {
    static_cast<RowCell&>(a) = cell;
    if (mode_ != Comparing::kPutsOfA || IsExpected(a)) TRY(Match(a));
  }
  return {};
}

Result<Differences> CellComparer::Finish() {
  while (mode_ != Comparing::kPutsOfA && TRY(Peek()) != nullptr) {
    for (const Cell& b : std::exchange(ahead_, {})) Count(nullptr, &b);
  }
  EndRow();
  return std::move(found_);
}

}  // namespace hbulk
