// How a front end lends Parquet and Arrow IPC to a scan. Rows cross through the Arrow C Data
// Interface, so the library itself needs no libarrow.
#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "hbulk/error.h"

struct ArrowArray;
struct ArrowSchema;

namespace hbulk {

using ByteSink = std::function<Status(std::string_view)>;

// Makes one file of pieces that were encoded apart. Not thread-safe, but may pass between threads.
class FileAssembler {
 public:
  virtual ~FileAssembler() = default;

  virtual Status Append(std::string_view piece) = 0;
  virtual Status Finish() = 0;
};

// Writes batches of one schema. Thread-safe.
class ColumnarCodec {
 public:
  enum class Kind { kParquet, kArrowFile, kArrowStream };

  virtual ~ColumnarCodec() = default;

  // Does the costly work: writes a struct array to `piece`, and releases it before returning.
  virtual Status Encode(ArrowArray& batch, const ByteSink& piece) const = 0;

  virtual Result<std::unique_ptr<FileAssembler>> BeginFile(ByteSink file) const = 0;
};

// Releases the schema before returning.
using ColumnarFactory = Result<std::unique_ptr<ColumnarCodec>> (*)(ColumnarCodec::Kind,
                                                                   ArrowSchema&);

}  // namespace hbulk
