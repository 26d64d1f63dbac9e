#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hbulk/import.h"
#include "job/file_builder.h"
#include "job/layout_choice.h"
#include "job/manifest.h"

namespace hbulk {

// Where an import's files go: a directory or a live table. Destroying it before Commit() removes
// all that was staged.
class ImportTarget {
 public:
  // Checks all that it can before any input is read, and gives `layouts` its model table.
  static Result<std::unique_ptr<ImportTarget>> Open(const ImportOptions& options,
                                                    LayoutChoice& layouts, Resolver& resolver,
                                                    JobMonitor& monitor);

  virtual ~ImportTarget() = default;

  virtual const Location& staging() const = 0;

  // `max_versions` is the most that any cell has. Names the target in `report`.
  virtual Status Commit(const Manifest& manifest, const FilePlan& plan, uint64_t max_versions,
                        ImportReport& report) = 0;
};

// A name with a slash is a path; any other is a table.
inline bool IsPath(std::string_view name) { return name.contains('/'); }

}  // namespace hbulk
