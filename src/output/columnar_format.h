#pragma once

#include "output/column.h"
#include "output/format.h"

namespace hbulk::output {

// Parquet or Arrow IPC, in row groups or record batches of at most about `batch_size` bytes before
// encoding. A column of undeclared type is a string column; a value there that is not text is
// Unforeseen().
Result<std::unique_ptr<Format>> ColumnarFormat(RowShape shape, ColumnarFactory factory,
                                               ColumnarCodec::Kind kind, size_t batch_size);

}  // namespace hbulk::output
