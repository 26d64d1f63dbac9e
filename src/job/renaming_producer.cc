#include "job/renaming_producer.h"

#include "base/escape.h"
#include "snapshot/tags.h"

namespace hbulk {

RenamingProducer::RenamingProducer(std::unique_ptr<RowProducer> inner, const Options& options,
                                   JobMonitor& monitor)
    : inner_(std::move(inner)),
      options_(options),
      renaming_(options.renaming),
      row_sort_(options.row_sort, monitor) {
  for (const FamilySettings& family : options.source.families)
    source_families_.emplace_back(family.name);
  for (const Renaming::ColumnRule& rule : renaming_.columns) {
    rules_.Add(source_families_[rule.family].view(), rule.qualifier);
  }
}

Status RenamingProducer::Produce(const KeyRange& range, CellSink& sink) {
  sink_ = &sink;
  TRY(inner_->Produce(range, *this));
  return WriteSortedRow();
}

RowCounts RenamingProducer::counts() const {
  RowCounts counts = inner_->counts();
  counts.max_versions = max_versions_;
  return counts;
}

Status RenamingProducer::Examine(PaddedView row, uint32_t family, std::span<const RowCell> cells) {
  if (std::exchange(examined_family_, family) != family || !Equal(row, examined_row_.view())) {
    examined_row_.Assign(row);
    versions_ = 0;
  }
  PaddedView qualifier = examined_qualifier_.view();
  for (const RowCell& cell : cells) {
    versions_ = Equal(std::exchange(qualifier, cell.qualifier), cell.qualifier) ? versions_ + 1 : 1;
    max_versions_ = std::max(max_versions_, versions_);
    if (!cell.tags.empty() && FindTag(cell.tags, snapshot::TagType::kMobReference)) [[unlikely]] {
      return Fail(ErrorCode::kUnsupported, "row {} has a value that is in a MOB file", Quoted(row))
          .Advise("Copy from the table or a snapshot of it, where those files can be found.");
    }
  }
  examined_qualifier_.Assign(qualifier);
  return {};
}

Status RenamingProducer::Add(PaddedView row, uint32_t family, std::span<const RowCell> cells) {
  if (options_.examine) TRY(Examine(row, family, cells));
  if (!renaming_.reorders)
    return sink_->Add(row, renaming_.new_family_of[family].value_or(0), cells);
  if (!Equal(row, row_.view())) {
    TRY(WriteSortedRow());
    row_.Assign(row);
  }
  for (const RowCell& cell : cells) TRY(AddToSort(family, cell));
  return {};
}

Status RenamingProducer::AddRead(uint32_t family, std::span<const Cell> cells,
                                 const hfile::BlockPart& origin) {
  if (options_.examine || renaming_.reorders) return CellSink::AddRead(family, cells, origin);
  return sink_->AddRead(renaming_.new_family_of[family].value_or(0), cells, origin);
}

// A cell's origin is its family in the source or, past those, its column's rule.
Status RenamingProducer::AddToSort(uint32_t family, const RowCell& cell) {
  Cell named;
  named.family = source_families_[family].view();
  named.qualifier = cell.qualifier;
  const std::optional<size_t> rule = rules_.Find(named);
  column_.Clear();
  if (rule) {
    column_.AppendBig(renaming_.columns[*rule].new_family);
    column_.Append(renaming_.columns[*rule].new_qualifier);
  } else {
    column_.AppendBig(renaming_.new_family_of[family].value_or(0));
    column_.Append(cell.qualifier);
  }
  if (column_.size() > RowSort::kMaxColumnSize) {
    return Fail(ErrorCode::kUnsupported,
                "row {} has a qualifier of {} bytes, too long for --rename", Quoted(row_.view()),
                cell.qualifier.size());
  }
  return row_sort_.Add(column_.view(), cell,
                       rule ? static_cast<uint32_t>(source_families_.size() + *rule) : family);
}

ColumnName RenamingProducer::NameOfOrigin(uint32_t origin, PaddedView qualifier) const {
  const auto& families = options_.source.families;
  if (origin < families.size()) return {families[origin].name, std::string(qualifier)};
  const Renaming::ColumnRule& rule = renaming_.columns[origin - families.size()];
  return {families[rule.family].name, rule.qualifier};
}

Status RenamingProducer::WriteSortedRow() {
  column_.Clear();
  uint32_t last_origin = 0;
  return row_sort_.Drain([&](PaddedView column, RowCell& cell, uint32_t origin) -> Status {
    const auto family = LoadBig<uint32_t>(column.data());
    cell.qualifier = column.Skip(sizeof(family));
    if (origin != last_origin && Equal(column, column_.view())) {
      return Fail(ErrorCode::kBadInput, "row {}: --rename makes {} and {} one column, {}",
                  Quoted(row_.view()), Quoted(NameOfOrigin(last_origin, cell.qualifier).ToString()),
                  Quoted(NameOfOrigin(origin, cell.qualifier).ToString()),
                  Quoted(ColumnName{renaming_.families[family].name, std::string(cell.qualifier)}
                             .ToString()))
          .Advise("Rename the other too, or leave it out with --select.");
    }
    last_origin = origin;
    column_.Assign(column);
    return sink_->Add(row_.view(), family, {&cell, 1});
  });
}

}  // namespace hbulk
