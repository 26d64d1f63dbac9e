// A job's rows in key order, whether a sort put them so or they were stored so. Files are built
// from them, and tables compared with them. Keys are the sort's: kDataTable, then the row.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "base/row_cells.h"
#include "hfile/block_part.h"
#include "sort/key_distribution.h"

namespace hbulk {

class CellSink {
 public:
  virtual ~CellSink() = default;

  // Takes cells in HBase's order, at least one. A row's family may take several calls.
  virtual Status Add(PaddedView row, uint32_t family, std::span<const RowCell> cells) = 0;

  // The same for what a scanner returned. A producer uses one of the two calls, not both.
  virtual Status AddRead(uint32_t family, std::span<const Cell> cells,
                         const hfile::BlockPart& /*origin*/) {
    return rows_.ForEach(
        cells, [&](PaddedView row, std::span<const RowCell> own) { return Add(row, family, own); });
  }

 private:
  RowCells rows_;
};

struct RowCounts {
  uint64_t rows = 0;
  uint64_t cells = 0;
  uint64_t records_written = 0;
  uint64_t records_merged = 0;
  uint64_t max_versions = 0;  // No column has more.

  void Merge(const RowCounts& other) {
    rows += other.rows;
    cells += other.cells;
    records_written += other.records_written;
    records_merged += other.records_merged;
    max_versions = std::max(max_versions, other.max_versions);
  }
};

// One thread's way to the rows. It advances the monitor by the distribution's bytes.
class RowProducer {
 public:
  virtual ~RowProducer() = default;

  virtual Status Produce(const KeyRange& range, CellSink& sink) = 0;
  virtual RowCounts counts() const = 0;
};

// The rows of one key range, any part of which can be produced on its own.
struct SortedRows {
  KeyRange range;
  const KeyDistribution& distribution;
  uint64_t seek_cost = 0;  // What starting on a part costs, in the distribution's bytes.
  bool in_memory = false;  // They take up the sort buffers. If not, half of that memory is free.
  std::function<std::unique_ptr<RowProducer>()> make_producer;
};

class RowSupply {
 public:
  using Use = std::function<Status(const SortedRows&)>;

  virtual ~RowSupply() = default;

  // Of all rounds.
  virtual const KeyDistribution& distribution() const = 0;

  // The rows that are at hand before the first round, for estimates.
  virtual Status WithSample(const Use& use) = 0;

  // Calls `use` on ranges that tile the key space, in order. May be called again.
  virtual Status ForEachRound(const Use& use) = 0;
};

}  // namespace hbulk
