#pragma once

#include <optional>

#include "phoenix/cell_encoder.h"
#include "phoenix/row_key.h"

namespace hbulk::phoenix {

// Makes the cells that UPSERT writes. Keep one for each thread: it reuses its memory.
class RowEncoder {
 public:
  // `table` has passed CheckWritable(), and must outlive this object. `now` is the job's timestamp.
  RowEncoder(const Table& table, int64_t now);

  // The same for every row, and in HBase's order.
  const std::vector<StoredColumn>& columns() const { return cells_.columns(); }

  // The values must fit their columns, as those from TextCodec and Converter do. Adds to `row` a
  // view's constants, the key's DEFAULTs and an absent ROW_TIMESTAMP. Like Phoenix, turns a
  // NULL that is stored as a Put into padding, if it is a CHAR or BINARY.
  RowFault Encode(Row& row);

  // These last until the next call, or until the row changes.
  PaddedView key() const { return key_.view(); }
  std::span<const StoredCell> cells() const {
    return cells_.cells();
  }  // One for each of columns().
  int64_t timestamp() const { return timestamp_; }  // `now`, or the ROW_TIMESTAMP.

 private:
  RowFault SetTimestamp(size_t column, Row& row);

  const Table& table_;
  int64_t now_;
  KeyCodec key_codec_;
  CellEncoder cells_;
  std::vector<size_t> constant_;
  std::vector<size_t> required_;
  std::vector<std::pair<size_t, Buffer>> padded_nulls_;
  std::optional<size_t> row_timestamp_;
  Buffer key_;
  int64_t timestamp_;
};

}  // namespace hbulk::phoenix
