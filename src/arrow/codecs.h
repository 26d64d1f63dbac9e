#pragma once

#include <arrow/type_fwd.h>

#include <memory>

#include "hbulk/columnar.h"

namespace hbulk::columnar {

Result<std::unique_ptr<ColumnarCodec>> ParquetCodec(std::shared_ptr<arrow::Schema> schema);

// Arrow IPC, in its file format or its stream format.
std::unique_ptr<ColumnarCodec> IpcCodec(std::shared_ptr<arrow::Schema> schema, bool as_file);

}  // namespace hbulk::columnar
