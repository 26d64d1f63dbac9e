// Formats that take the cells of a PhoenixQuery.
#pragma once

#include <atomic>
#include <memory>

#include "job/phoenix_shape.h"
#include "output/row_encoder.h"

namespace hbulk {

// What a format's encoders have written. They add to it as they are destroyed.
struct RowTally {
  std::atomic<uint64_t> rows = 0;
  std::atomic<uint64_t> cells = 0;
};

// `rows` is a format of `shape.rows`. A value that does not fit the shape is Unforeseen(). All
// that is passed must outlive the result.
std::unique_ptr<output::Format> PhoenixRowFormat(const PhoenixQuery& query,
                                                 const PhoenixShape& shape,
                                                 const output::RowFormat& rows, RowTally& tally);

// Passes the cells of the rows that meet the condition on to `cells`.
std::unique_ptr<output::Format> PhoenixCellFormat(const PhoenixQuery& query,
                                                  const output::Format& cells, RowTally& tally);

}  // namespace hbulk
