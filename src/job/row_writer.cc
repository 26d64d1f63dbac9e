#include "job/row_writer.h"

#include <algorithm>
#include <utility>

namespace hbulk {

RowWriter::RowWriter(const RowOptions& options, const Runs& runs, JobMonitor& monitor)
    : FragmentDecoder(runs, monitor),
      options_(options),
      filter_(options.schema.all_columns().size()),
      row_sort_(options.row_sort, monitor) {}

Status RowWriter::Encode(PaddedView row, uint32_t family, size_t count) {
  counts_.cells += count;
  return count == 0 ? Status() : sink_->Add(row, family, {cells_.data(), count});
}

Status RowWriter::WriteWholeRow(Fragment fragment) {
  const auto [version, position, cells] = fragment.rest();
  FragmentReader reader(cells, options_.order.TimestampOf(version));
  const PaddedView row = RowOf(fragment);
  const uint64_t cells_before = counts_.cells;
  uint32_t family = 0;
  size_t count = 0;
  for (const Schema::Column& column :
       options_.schema.ColumnsOf(options_.order.PlaceOf(position).source)) {
    if (column.family != family || count == cells_.size()) [[unlikely]] {
      TRY(Encode(row, std::exchange(family, column.family), std::exchange(count, 0)));
    }
    cells_[count].qualifier = column.qualifier;
    if (reader.Next(cells_[count])) ++count;
  }
  TRY(Encode(row, family, count));
  if (counts_.cells > cells_before) ++counts_.rows;
  return {};
}

template <typename Visit>
Status RowWriter::ForEachCell(Fragment fragment, Visit visit) {
  const auto [version, position, cells] = fragment.rest();
  FragmentReader reader(cells, options_.order.TimestampOf(version));
  for (const Schema::Column& column :
       options_.schema.ColumnsOf(options_.order.PlaceOf(position).source)) {
    if (RowCell cell; reader.Next(cell)) TRY(visit(column, cell));
  }
  return {};
}

// Leaves in record_cells_ those that the record adds, and tells whether it is to be written.
Result<bool> RowWriter::FilterRecord(Fragment fragment) {
  const uint64_t position = fragment.rest().position;
  if (const Fragment first(first_record_.data()); options_.one_record_a_row) {
    if (fragment.data() == first.data()) return true;
    if (!options_.stop_on_conflict) return false;
    options_.conflict.Note({.earlier = options_.order.PlaceOf(first.rest().position),
                            .later = options_.order.PlaceOf(position)});
    return Fail(ErrorCode::kBadInput, "two records have one key");
  }
  const size_t cells = record_cells_.size();
  const auto [cell, kept_position] = filter_.Add(record_cells_, position);
  if (cell == nullptr) return cells == 0 || !record_cells_.empty();
  if (!options_.stop_on_conflict) return false;
  options_.conflict.Note({.row = std::string(RowOf(fragment)),
                          .column = options_.schema.NameOf(*cell->column),
                          .later_value = std::string(cell->cell.value),
                          .earlier = options_.order.PlaceOf(kept_position),
                          .later = options_.order.PlaceOf(position)});
  return Fail(ErrorCode::kBadInput, "two records give one cell different values");
}

Status RowWriter::AddToRowSort(const Schema::Column& column, const RowCell& cell) {
  sort_key_.Clear();
  sort_key_.AppendBig(column.ordinal);
  return row_sort_.Add(sort_key_.view(), cell);
}

Status RowWriter::WriteSortedRow(PaddedView row) {
  ++counts_.rows;
  return row_sort_.Drain([&](PaddedView ordinal, const RowCell& cell, uint32_t /*origin*/) {
    const Schema::Column& column = options_.schema.all_columns()[LoadBig<uint32_t>(ordinal.data())];
    cells_[0] = cell;
    cells_[0].qualifier = column.qualifier;
    return Encode(row, column.family, 1);
  });
}

Result<Fragment> RowWriter::WriteGatheredRow(Fragment first, Fragment second, Merger& merger) {
  // Most such rows are plain duplicates, so the row sort starts only if a second record is kept.
  first_record_.Assign(first.bytes());
  const Fragment held(first_record_.data());
  const auto in_row = [&](Fragment other) { return other && Equal(other.key(), held.key()); };
  const auto add_to_sort = std::bind_front(&RowWriter::AddToRowSort, this);
  bool sorting = false;
  uint64_t versions = 0;
  bool starts_version = true;

  Fragment next = second;
  for (Fragment record = held;;) {
    const bool is_held = record.data() == held.data();
    const bool ends_version = !in_row(next) || next.rest().version != record.rest().version;
    record_cells_.clear();
    TRY(ForEachCell(record, [&](const Schema::Column& column, const RowCell& cell) {
      record_cells_.push_back({&column, cell});
      return Status();
    }));
    if (starts_version) {
      filter_.Reset();
      ++versions;
    }
    if ((starts_version && ends_version) || TRY(FilterRecord(record))) {
      ++counts_.records_written;
      if (!is_held && !record_cells_.empty()) {
        if (!std::exchange(sorting, true)) TRY(ForEachCell(held, add_to_sort));
        for (const auto& [column, cell] : record_cells_) TRY(AddToRowSort(*column, cell));
      }
    } else {
      ++counts_.records_merged;
    }
    TRY(Advance(record));
    if (!in_row(next)) break;
    starts_version = ends_version;
    record = std::exchange(next, merger.Next());
  }

  counts_.max_versions = std::max(counts_.max_versions, versions);
  TRY(sorting ? WriteSortedRow(RowOf(held)) : WriteWholeRow(held));
  return next;
}

Status RowWriter::Decode(Merger& merger, CellSink& sink) {
  sink_ = &sink;
  for (Fragment fragment = merger.Next(); fragment;) {
    const Fragment next = merger.Next();
    if (next && Equal(fragment.key(), next.key())) [[unlikely]] {
      fragment = TRY(WriteGatheredRow(fragment, next, merger));
      continue;
    }
    TRY(WriteWholeRow(fragment));
    TRY(Advance(fragment));
    ++counts_.records_written;
    fragment = next;
  }
  return {};
}

}  // namespace hbulk
