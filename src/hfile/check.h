#pragma once

#include "base/status.h"
#include "hbulk/monitor.h"
#include "hfile/reader.h"

namespace hbulk::hfile {

// Reads the whole file and verifies all that HBase relies on; docs/hfile.md has the list. The
// first fault is kCorrupt, with its offset. Advances `monitor` by the bytes that pass.
Status Check(const Reader& reader, JobMonitor& monitor);

}  // namespace hbulk::hfile
