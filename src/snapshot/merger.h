#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "snapshot/part_reader.h"
#include "snapshot/table_files.h"

namespace hbulk::snapshot {

// Puts the stored cells of a slice's files, of all families, in HBase's order. Among equal keys
// the higher sequence id comes first, and then the earlier part. It merges rows, and compares and
// copies cells only where files of one family share a row. Not thread-safe.
class Merger {
 public:
  // `table` and `ranges` must outlive this object.
  Merger(const TableDescriptor& table, std::span<const RowRange> ranges)
      : table_(table), ranges_(ranges) {}

  // `parts` must last until the next Start.
  void Start(std::span<const FilePart> parts, const ReadingRoom& room);

  // Frees the buffers that the next Start would reuse.
  void Shrink();

  // Sets `run` to the next, which is valid until the next call; to one with no cells at the end.
  Status Next(Run& run);

 private:
  struct Input {
    PartReader reader;
    size_t part = 0;

    std::span<Cell>& cells() { return reader.run().cells; }
    const Cell& head() { return cells().front(); }

    // Orders this input's `cell` against the head of `other`, by row and family.
    int CompareRow(const Cell& cell, Input& other);

    // Whether its head comes before that of `other`, in the same row and family.
    bool LeadsInRow(Input& other);
  };

  // Drops an input that is at its end.
  Status Enqueue(Input& input);

  // Each takes cells from the inputs in `lent_`: from the only one, the rows before the queue's
  // first; from several, the row that they share, or its start.
  std::span<Cell> TakeLeadingRows();
  std::span<Cell> TakeSharedRow();

  const TableDescriptor& table_;
  const std::span<const RowRange> ranges_;
  ReadingRoom room_;
  std::deque<Input> inputs_;
  std::vector<Input*> queue_;   // Sorted by row and family, with the lowest last.
  std::vector<Input*> lent_;    // Those that gave the last run, and are not in the queue.
  std::vector<Input*> in_row_;  // Those of them that have more of a shared row; the leader last.
  std::vector<Cell> shared_row_;
};

}  // namespace hbulk::snapshot
