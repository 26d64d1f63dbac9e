// A piece is one record batch message. The file's writer reads it in place and writes it again,
// which copies nothing, and lets it note the message in its footer.
#include <arrow/buffer.h>
#include <arrow/c/bridge.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>

#include "arrow/codecs.h"
#include "arrow/sink_stream.h"

namespace hbulk::columnar {
namespace {

namespace ipc = arrow::ipc;

class IpcFile final : public FileAssembler {
 public:
  IpcFile(std::shared_ptr<arrow::Schema> schema, ByteSink file)
      : schema_(std::move(schema)), out_(std::move(file)) {}

  Status Begin(bool as_file) {
    return out_.Run([&] {
      return (as_file ? ipc::MakeFileWriter(&out_, schema_) : ipc::MakeStreamWriter(&out_, schema_))
          .Value(&writer_);
    });
  }

  Status Append(std::string_view piece) override {
    return out_.Run([&] {
      arrow::io::BufferReader in(std::make_shared<arrow::Buffer>(piece));
      const ipc::DictionaryMemo none;
      ARROW_ASSIGN_OR_RAISE(const auto batch,
                            ipc::ReadRecordBatch(schema_, &none, {.use_threads = false}, &in));
      return writer_->WriteRecordBatch(*batch);
    });
  }

  Status Finish() override {
    return out_.Run([&] { return writer_->Close(); });
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  SinkStream out_;
  std::shared_ptr<ipc::RecordBatchWriter> writer_;
};

class Ipc final : public ColumnarCodec {
 public:
  Ipc(std::shared_ptr<arrow::Schema> schema, bool as_file)
      : schema_(std::move(schema)), as_file_(as_file) {}

  Status Encode(ArrowArray& lent, const ByteSink& piece) const override {
    SinkStream out(piece);
    return out.Run([&] {
      ARROW_ASSIGN_OR_RAISE(const auto batch, arrow::ImportRecordBatch(&lent, schema_));
      return ipc::SerializeRecordBatch(*batch, ipc::IpcWriteOptions::Defaults(), &out);
    });
  }

  Result<std::unique_ptr<FileAssembler>> BeginFile(ByteSink file) const override {
    auto assembler = std::make_unique<IpcFile>(schema_, std::move(file));
    TRY(assembler->Begin(as_file_));
    return assembler;
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  bool as_file_;
};

}  // namespace

std::unique_ptr<ColumnarCodec> IpcCodec(std::shared_ptr<arrow::Schema> schema, bool as_file) {
  return std::make_unique<Ipc>(std::move(schema), as_file);
}

}  // namespace hbulk::columnar
