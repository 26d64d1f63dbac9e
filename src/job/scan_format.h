#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/buffer.h"
#include "base/cell.h"

namespace hbulk {

// Writes cells in the `cells` format, and counts their rows. Not thread-safe.
class CellsFormatter {
 public:
  explicit CellsFormatter(uint64_t max_rows) : max_rows_(max_rows) {}

  // Takes the next cells in order. Stops, returning false, at a row past the limit.
  bool Append(std::span<const Cell> cells, Buffer& out);

  uint64_t rows() const { return rows_; }
  uint64_t cells() const { return cells_; }

 private:
  void SetRowAndFamily(const Cell& cell);
  void SetTimestampAndType(const Cell& cell);

  uint64_t max_rows_;
  uint64_t rows_ = 0;
  uint64_t cells_ = 0;

  // Neighbouring cells mostly share these, so their text is kept.
  Buffer row_;
  Buffer family_;
  Buffer head_;  // "row\tfamily\t"
  int64_t timestamp_ = 0;
  std::optional<CellType> type_;
  Buffer middle_;  // "\ttimestamp\ttype\t"
};

}  // namespace hbulk
