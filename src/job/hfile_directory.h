// Finds the HFiles that a path stands for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fs/location.h"
#include "job/manifest.h"

namespace hbulk {

struct ListedHFile {
  // The name of its family directory. Empty if the path is the file itself or the directory right
  // above it: then only the file's cells tell.
  std::string family;
  Location location;
  uint64_t size = 0;
};

struct HFileDirectory {
  Location location;
  std::vector<ListedHFile> files;
  std::optional<Manifest> manifest;  // If there is one, it is in the order of `files`.

  uint64_t TotalSize() const;
};

// `location` is one HFile, a directory of family/hfile, or a directory of HFiles.
//
// With a manifest, the directory must hold exactly the files that it names, at their lengths.
// Without one, entries that start with '.' or '_' are skipped, and an unfinished job's directory
// is refused. There are no files only if a manifest or a _SUCCESS marker vouches for that.
Result<HFileDirectory> ListHFiles(const Location& location);

}  // namespace hbulk
