#include "arrow/sink_stream.h"

#include <exception>

namespace hbulk::columnar {
namespace {

constexpr size_t kGatherSize = 32 * kKiB;

}  // namespace

Status CallArrow(const std::function<arrow::Status()>& work) {
  std::string message;
  try {
    const arrow::Status status = work();
    if (status.ok()) return {};
    message = status.ToString();
  } catch (const std::exception& thrown) {
    message = thrown.what();
  }
  return Fail(ErrorCode::kIo, "libarrow failed: {}", message);
}

Status SinkStream::Run(const std::function<arrow::Status()>& work) {
  running_ = true;
  const Status outcome = CallArrow(work);
  running_ = false;
  if (outcome) Pass(gathered_.view());
  gathered_.Clear();
  return status_ ? outcome : status_;
}

void SinkStream::Pass(std::string_view bytes) {
  if (status_ && !bytes.empty()) status_ = sink_(bytes);
}

arrow::Status SinkStream::Write(const void* data, int64_t size) {
  if (!running_) return arrow::Status::IOError("the output was abandoned");
  const std::string_view bytes(static_cast<const char*>(data), size);
  position_ += size;
  if (gathered_.size() + bytes.size() > kGatherSize) {
    Pass(gathered_.view());
    gathered_.Clear();
  }
  if (bytes.size() > kGatherSize) {
    Pass(bytes);
  } else {
    gathered_.Append(bytes);
  }
  return status_ ? arrow::Status::OK() : arrow::Status::IOError(status_.error().message);
}

}  // namespace hbulk::columnar
