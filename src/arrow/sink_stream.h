#pragma once

#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include <functional>

#include "base/buffer.h"
#include "base/status.h"
#include "hbulk/columnar.h"

namespace hbulk::columnar {

// Runs libarrow, which returns its errors, or libparquet, which throws them.
Status CallArrow(const std::function<arrow::Status()>& work);

// Lets libarrow write to a ByteSink. Gathers its many small writes.
class SinkStream final : public arrow::io::OutputStream {
 public:
  explicit SinkStream(ByteSink sink) : sink_(std::move(sink)) {}

  // Runs `work`, which writes here, and passes all that on. The sink's own error comes back as it
  // was. At any other time writes are refused, so that a writer's destructor cannot put a valid
  // ending on output that failed.
  Status Run(const std::function<arrow::Status()>& work);

  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override;
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  void Pass(std::string_view bytes);

  ByteSink sink_;
  Buffer gathered_;
  int64_t position_ = 0;
  bool running_ = false;
  Status status_;
};

}  // namespace hbulk::columnar
