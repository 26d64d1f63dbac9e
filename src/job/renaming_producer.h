#pragma once

#include <memory>

#include "job/renaming.h"
#include "job/row_sort.h"
#include "job/row_supply.h"
#include "output/column_finder.h"

namespace hbulk {

// Takes a source's cells, with its numbers for families, and passes them on as a copy writes them.
class RenamingProducer final : public RowProducer, private CellSink {
 public:
  struct Options {
    const TableDescriptor& source;
    const Renaming& renaming;
    SortOptions row_sort;

    // For loose HFiles, of which nothing is known: count versions, and refuse references to MOB
    // files.
    bool examine = false;
  };

  // `options` must outlive this object.
  RenamingProducer(std::unique_ptr<RowProducer> inner, const Options& options, JobMonitor& monitor);

  Status Produce(const KeyRange& range, CellSink& sink) override;
  RowCounts counts() const override;

 private:
  Status Add(PaddedView row, uint32_t family, std::span<const RowCell> cells) override;
  Status AddRead(uint32_t family, std::span<const Cell> cells,
                 const hfile::BlockPart& origin) override;
  Status Examine(PaddedView row, uint32_t family, std::span<const RowCell> cells);
  Status AddToSort(uint32_t family, const RowCell& cell);
  Status WriteSortedRow();
  ColumnName NameOfOrigin(uint32_t origin, PaddedView qualifier) const;

  std::unique_ptr<RowProducer> inner_;
  const Options& options_;
  const Renaming& renaming_;
  CellSink* sink_ = nullptr;

  std::vector<Buffer> source_families_;
  output::ColumnFinder rules_;
  RowSort row_sort_;
  Buffer row_;
  Buffer column_;

  Buffer examined_row_;
  Buffer examined_qualifier_;
  uint32_t examined_family_ = 0;
  uint64_t versions_ = 0;
  uint64_t max_versions_ = 0;
};

}  // namespace hbulk
