#pragma once

#include "output/column.h"
#include "output/row_encoder.h"

namespace hbulk::output {

struct ColumnarBudget {
  size_t batch_size;   // Of a row group or record batch, before encoding.
  size_t footer_size;  // For each Parquet file. One that needs more fails.
};

// Parquet or Arrow IPC. A column of undeclared type is a string column; a value there that is not
// text is Unforeseen().
Result<std::unique_ptr<RowFormat>> ColumnarFormat(RowShape shape, ColumnarFactory factory,
                                                  ColumnarCodec::Kind kind, ColumnarBudget budget);

}  // namespace hbulk::output
