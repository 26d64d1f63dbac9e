#pragma once

#include <optional>

#include "fs/scoped_directory.h"
#include "job/manifest.h"
#include "job/target_folder.h"

namespace hbulk {

// A directory of HFiles being made. Its files are built out of sight and moved into place at the
// end; until then, an earlier job's files are untouched. Leaves nothing if it is not committed.
class DirectoryTarget {
 public:
  explicit DirectoryTarget(Location directory) : directory_(std::move(directory)) {}
  DirectoryTarget(const DirectoryTarget&) = delete;

  // The directory must be missing or empty or, with `overwrite`, hold an earlier job's output.
  Status Open(bool overwrite);

  const Location& location() const { return directory_; }
  const Location& staging() const { return building_->location(); }

  Status Commit(const Manifest& manifest);

 private:
  Location directory_;
  std::vector<std::string> replaced_;  // Paths to remove on commit.
  MadeDirectories made_;               // Outlives `building_`, which lies in them.
  std::optional<ScopedDirectory> building_;
};

}  // namespace hbulk
