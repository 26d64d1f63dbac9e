#include "job/bad_rows.h"

#include "base/escape.h"

namespace hbulk {

Status BadRows::Take(std::string_view row, const std::string& reason) {
  if (!rejects_) {
    return Fail(ErrorCode::kBadInput, "row {}: {}", Quoted(row), reason)
        .Advise("Leave such rows out with --where. A copy can set them aside with --rejects FILE.");
  }
  if (!keeping_) return {};
  Buffer line;
  Rejects::AppendRow(line, source_, std::nullopt, reason, ToBinary(row));
  const std::scoped_lock lock(mutex_);
  return rejects_->Write(line.view(), 1);
}

Status BadRows::Finish(uint64_t good_rows, WriteReport& report) {
  report.records_rejected = rejects_ ? rejects_->count() : 0;
  report.records_read = good_rows + report.records_rejected;
  return rejects_ ? rejects_->Finish(report.records_read) : Status();
}

}  // namespace hbulk
