// Looking after a staging directory, which holds `family/name` for each file of a manifest.
#pragma once

#include "job/manifest.h"

namespace hbulk {

// Fails unless every file is there, at its recorded length.
Status CheckStaged(const Location& staging, const Manifest& files);

// Lets a region server that runs as another user use the files. HDFS needs nothing, since there
// the server acts as its caller.
Status ShareWithServers(const Location& staging, const Manifest& files);

// Leaves just these files and their manifest, ready for `hbulk load`.
Status ReduceStaging(const Location& staging, const Manifest& files);

}  // namespace hbulk
