#include "job/scan_survey.h"

#include "base/strings.h"
#include "output/column_finder.h"
#include "output/text.h"

namespace hbulk {
namespace {

Status CheckColumnCount(size_t count) {
  if (count <= kMaxColumns) return {};
  return Fail(ErrorCode::kUnsupported, "the rows have more than {}", Counted(kMaxColumns, "column"))
      .Advise("Name the ones you need with --select, or pass --format cells.");
}

// One thread's findings.
class Surveyor {
 public:
  explicit Surveyor(bool check_text) : check_text_(check_text) {}

  void CheckKeys(std::span<const Cell> cells) {
    const char* row = nullptr;
    for (const Cell& cell : cells) {
      if (std::exchange(row, cell.row.data()) != cell.row.data()) Check(key_, cell.row);
    }
  }

  Status AddColumns(std::span<const Cell> cells) {
    for (const Cell& cell : cells) {
      const size_t index = finder_.Find(cell).value_or(columns_.size());
      if (index == columns_.size()) {
        TRY(CheckColumnCount(index + 1));
        finder_.Add(cell.family, cell.qualifier);
        columns_.emplace_back();
      }
      if (check_text_) Check(columns_[index], cell.value);
    }
    return {};
  }

  Status MergeInto(Survey& survey) const {
    survey.key.is_text &= key_.is_text;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const auto [family, qualifier] = finder_.NameOf(i);
      survey.columns[{std::string(family), std::string(qualifier)}].is_text &= columns_[i].is_text;
    }
    return CheckColumnCount(survey.columns.size());
  }

 private:
  static void Check(Survey::Column& column, PaddedView value) {
    column.is_text = column.is_text && output::IsText(value);
  }

  bool check_text_;
  output::ColumnFinder finder_;
  Survey::Column key_;
  std::vector<Survey::Column> columns_;
};

}  // namespace

Result<Survey> SurveyColumns(ScanPass& pass, bool check_text, bool keys_only) {
  std::mutex mutex;
  Survey survey;
  TRY(pass.Run([&](ScanPass::Reader& reader) -> Status {
    Surveyor surveyor(check_text);
    while (TRY(reader.Claim(0))) {
      for (std::span<const Cell> cells; !(cells = TRY(reader.Next())).empty();) {
        if (check_text) surveyor.CheckKeys(cells);
        if (!keys_only) TRY(surveyor.AddColumns(cells));
      }
    }
    const std::scoped_lock lock(mutex);
    return surveyor.MergeInto(survey);
  }));
  return survey;
}

}  // namespace hbulk
