#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hbulk/write.h"
#include "job/file_builder.h"
#include "job/layout_choice.h"
#include "job/manifest.h"

namespace hbulk {

// Where a job's files go: a directory or a live table. Destroying it before Commit() removes
// all that was staged.
class WriteTarget {
 public:
  // Checks all that it can before any input is read, and gives `layouts` its model table. That
  // must outlive the result.
  static Result<std::unique_ptr<WriteTarget>> Open(const WriteOptions& options,
                                                   LayoutChoice& layouts, Resolver& resolver,
                                                   JobMonitor& monitor);

  virtual ~WriteTarget() = default;

  // The table, or the directory's URL.
  virtual std::string name() const = 0;
  virtual const Location& staging() const = 0;

  // Whether it holds any cell or delete marker, which might hide new cells.
  virtual Result<bool> HasCells() = 0;

  // `max_versions` is the most that any cell has.
  virtual Status Commit(const Manifest& manifest, const FilePlan& plan, uint64_t max_versions,
                        WriteReport& report) = 0;
};

// The state of an error that leaves the target, as the user named it, unchanged.
std::string Untouched(std::string_view target);

}  // namespace hbulk
