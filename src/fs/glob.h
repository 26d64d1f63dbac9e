#pragma once

#include <vector>

#include "fs/location.h"

namespace hbulk {

// The data files that a path stands for, in order of their paths: the file itself, all under a
// directory, or all under what a pattern with * ? [ ] { } matches. A path that exists is not a
// pattern. Hidden entries are passed over unless named in full. Fails if nothing matches.
Result<std::vector<FileStatus>> FindFiles(const Location& pattern);

}  // namespace hbulk
