#include "output/cells_format.h"

#include <fmt/compile.h>

#include "base/escape.h"

namespace hbulk::output {
namespace {

class CellsEncoder final : public Encoder {
 public:
  Status Append(std::span<const Cell> cells, Buffer& out) override {
    const char* row = nullptr;
    for (const Cell& cell : cells) {
      if (std::exchange(row, cell.row.data()) != cell.row.data()) SetRowAndFamily(cell);
      if (cell.timestamp != timestamp_ || cell.type != type_) SetTimestampAndType(cell);

      char* end = out.Room(head_.size() + middle_.size() + 1 +
                           kEscapeSize * (cell.qualifier.size() + cell.value.size()));
      end = StoreBinary(StorePadded(end, head_.view()), cell.qualifier);
      end = StoreBinary(StorePadded(end, middle_.view()), cell.value);
      out.Commit(StoreBig(end, '\n'));
    }
    return {};
  }

  Status Flush(Buffer& /*out*/) override { return {}; }

 private:
  void SetRowAndFamily(const Cell& cell) {
    head_.Clear();
    char* out = head_.Room(kEscapeSize * (cell.row.size() + cell.family.size()) + 2);
    out = StoreBig(StoreBinary(out, cell.row), '\t');
    head_.Commit(StoreBig(StoreBinary(out, cell.family), '\t'));
  }

  void SetTimestampAndType(const Cell& cell) {
    constexpr size_t kLongest = 64;
    timestamp_ = cell.timestamp;
    type_ = cell.type;
    middle_.Clear();
    middle_.Commit(fmt::format_to(middle_.Room(kLongest), FMT_COMPILE("\t{}\t{}\t"), cell.timestamp,
                                  NameOf(cell.type)));
  }

  // Neighbouring cells mostly share these, so their text is kept.
  Buffer head_;  // "row\tfamily\t"
  int64_t timestamp_ = 0;
  std::optional<CellType> type_;
  Buffer middle_;  // "\ttimestamp\ttype\t"
};

class Cells final : public Format {
 public:
  std::unique_ptr<Encoder> MakeEncoder() const override { return std::make_unique<CellsEncoder>(); }

  Result<std::unique_ptr<FileAssembler>> BeginFile(ByteSink file) const override {
    return BeginTextFile(std::move(file));
  }
};

}  // namespace

std::unique_ptr<Format> CellsFormat() { return std::make_unique<Cells>(); }

}  // namespace hbulk::output
