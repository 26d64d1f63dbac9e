// A source's rows, as rows of the Phoenix table that they are copied into. Columns go by name.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "hbulk/copy.h"
#include "job/phoenix_read.h"
#include "job/scan_pass.h"
#include "phoenix/row.h"

namespace hbulk {

struct MappedRow {
  PaddedView old_key;
  int64_t timestamp;  // Of its newest cell.
  phoenix::Row& row;
  std::optional<std::string> flaw;  // Why a value does not fit.
};

// One thread's way from cells to such rows.
class RowMapper {
 public:
  using Take = std::function<Status(MappedRow)>;

  virtual ~RowMapper() = default;

  // Reads to the end of the stretch that `reader` has claimed.
  virtual Status MapStretch(ScanPass::Reader& reader, const Take& take) = 0;
};

class PhoenixCopySource {
 public:
  // Checks the options against both tables. All that is passed must outlive the result.
  static Result<std::unique_ptr<PhoenixCopySource>> Open(const CopyOptions& options,
                                                         const phoenix::Table& target,
                                                         const snapshot::ScanBudget& budget,
                                                         Resolver& resolver, JobMonitor& monitor);

  virtual ~PhoenixCopySource() = default;

  virtual std::string Describe() const = 0;
  virtual ScanInput& input() = 0;
  virtual std::unique_ptr<RowMapper> MakeMapper() const = 0;
};

}  // namespace hbulk
