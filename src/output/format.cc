#include "output/format.h"

namespace hbulk::output {
namespace {

class TextFile final : public FileAssembler {
 public:
  explicit TextFile(ByteSink file) : file_(std::move(file)) {}

  Status Append(std::string_view piece) override { return file_(piece); }
  Status Finish() override { return {}; }

 private:
  ByteSink file_;
};

}  // namespace

Result<std::unique_ptr<FileAssembler>> BeginTextFile(ByteSink file, std::string_view header) {
  if (!header.empty()) TRY(file(header));
  return std::make_unique<TextFile>(std::move(file));
}

}  // namespace hbulk::output
