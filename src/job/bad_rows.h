#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "job/rejects.h"

namespace hbulk {

// Where a copy's bad rows go. Thread-safe, apart from the calls that mark a reading.
class BadRows {
 public:
  // With no `rejects`, a bad row is an error. `source` is as the user named it.
  BadRows(std::optional<Rejects> rejects, std::string source)
      : rejects_(std::move(rejects)), source_(std::move(source)) {}

  // Rows are kept only within the first whole reading, so each is kept once.
  void BeginReading() { keeping_ = !std::exchange(read_before_, true); }
  void EndReading() { keeping_ = false; }

  Status Take(std::string_view row, const std::string& reason);

  // After that reading: fills in the report's accounts, and fails if too many rows were bad.
  Status Finish(uint64_t good_rows, WriteReport& report);

 private:
  std::optional<Rejects> rejects_;
  std::string source_;
  std::mutex mutex_;
  bool read_before_ = false;
  bool keeping_ = false;
};

}  // namespace hbulk
