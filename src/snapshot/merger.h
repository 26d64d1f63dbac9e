#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "snapshot/part_reader.h"
#include "snapshot/table_files.h"

namespace hbulk::snapshot {

// Puts the stored cells of a slice's files, of all families, in HBase's order, without copying
// any. Among equal keys the higher sequence id comes first, and then the earlier part.
// Not thread-safe.
class Merger {
 public:
  // `table` and `ranges` must outlive this object. Its files' reads share `memory`.
  Merger(const TableDescriptor& table, std::span<const RowRange> ranges, uint64_t memory)
      : table_(table), ranges_(ranges), memory_(memory) {}

  // `parts` must last until the next Start.
  Status Start(std::span<const FilePart> parts);

  // Sets `run` to the next, which is valid until the next call; to one with no cells at the end.
  Status Next(Run& run);

 private:
  struct Input {
    PartReader reader;
    size_t part = 0;

    const Cell& head() { return reader.run().cells.front(); }
  };

  // Whether `cell` of `input` comes before the head of `other`, which is in the same row.
  static bool LeadsInRow(const Cell& cell, Input& input, Input& other);

  // How many of the input's cells come before the head of `other`.
  static size_t CountLeading(Input& input, Input& other);

  // Moves the last of the queue to its place, or drops it at its end.
  Status Requeue();

  const TableDescriptor& table_;
  const std::span<const RowRange> ranges_;
  const uint64_t memory_;
  std::deque<Input> inputs_;
  std::vector<Input*> queue_;  // Sorted so that the lowest head is last.
};

}  // namespace hbulk::snapshot
