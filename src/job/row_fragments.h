// How a table's rows go through the sort. A row is one fragment, or several if it is large: their
// version is the row's place in the source, and their position counts them. Each cell is preceded
// by
//
//   varint (number in the dictionary * 2)    or    varint (family * 2 + 1) | varint size |
//   qualifier
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/table.h"
#include "job/sorted_supply.h"
#include "output/column_finder.h"

namespace hbulk {

// Numbers the first columns that a job meets. Most tables have no others.
class ColumnDictionary {
 public:
  static constexpr size_t kCapacity = 512;
  static constexpr size_t kMaxQualifierSize = 256;

  struct Entry {
    uint32_t family;
    Buffer qualifier;
  };

  explicit ColumnDictionary(const TableDescriptor& table) : table_(table) {}

  uint32_t FamilyOf(const Cell& cell) const;

  // Adds the cell's column, if it is new and there is room, and brings a thread's finder up to
  // date. That had `known` columns; returns how many it has now. Thread-safe.
  size_t Learn(const Cell& cell, output::ColumnFinder& finder, size_t known);

  // Not while any thread may call Learn().
  const Entry& operator[](size_t number) const { return entries_[number]; }

 private:
  const TableDescriptor& table_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
};

// Where a row is in its source: in which of a pass's stretches, and which there.
class RowOrder {
 public:
  explicit RowOrder(OnDuplicate on_duplicate)
      : flip_(on_duplicate == OnDuplicate::kLast ? UINT64_MAX >> 1 : 0) {}

  // Of the rows with one new key, the one to keep has the lowest.
  uint64_t VersionOf(size_t stretch, uint64_t row) const { return (stretch << 32 | row) ^ flip_; }
  size_t StretchOf(uint64_t version) const { return (version ^ flip_) >> 32; }

 private:
  uint64_t flip_;
};

// Turns one thread's rows into fragments under their new keys.
class RowPacker {
 public:
  RowPacker(ColumnDictionary& dictionary, RowOrder order, Sorter& sorter, size_t lane)
      : dictionary_(dictionary), order_(order), sorter_(sorter), lane_(lane) {}

  void BeginStretch(size_t stretch);

  // Takes what a scanner returned, and the new key of each row in it.
  Status Add(std::span<const Cell> cells, std::span<const PaddedView> keys);
  void EndStretch() { EndFragment(); }

  bool saw_tags() const { return saw_tags_; }

 private:
  Status BeginFragment(PaddedView key, size_t cell_size);
  void EndFragment();
  void AddColumn(const Cell& cell, FragmentWriter& writer);

  ColumnDictionary& dictionary_;
  RowOrder order_;
  Sorter& sorter_;
  size_t lane_;
  output::ColumnFinder finder_;
  size_t known_columns_ = 0;
  bool saw_tags_ = false;

  size_t stretch_ = 0;
  uint64_t rows_ = 0;       // Begun in the stretch.
  uint64_t fragments_ = 0;  // Begun in the row.
  Buffer last_row_;

  // The open fragment, and what its last cell announced.
  std::optional<FragmentWriter> writer_;
  size_t room_ = 0;
  int64_t timestamp_ = 0;
  CellType type_ = CellType::kPut;
  bool had_tags_ = false;
};

// Two rows of the source with one new key.
struct KeyClash {
  std::string key;
  std::array<size_t, 2> stretches;
};

// Turns those fragments back into cells, with families numbered as in the source.
class RowUnpacker final : public FragmentDecoder {
 public:
  // Notes a clash and fails, if `clash` is given. Otherwise keeps one of the rows.
  RowUnpacker(const ColumnDictionary& dictionary, RowOrder order, FirstFinding<KeyClash>* clash,
              const Runs& runs, JobMonitor& monitor)
      : FragmentDecoder(runs, monitor), dictionary_(dictionary), order_(order), clash_(clash) {}

  RowCounts counts() const override { return counts_; }

 private:
  Status Decode(Merger& merger, CellSink& sink) override;
  Status Unpack(Fragment fragment, const char* cells, CellSink& sink);

  const ColumnDictionary& dictionary_;
  RowOrder order_;
  FirstFinding<KeyClash>* clash_;
  RowCounts counts_;
  std::array<RowCell, 64> cells_;
};

}  // namespace hbulk
