#pragma once

#include "hbulk/copy.h"
#include "job/write_job.h"

namespace hbulk {

// The rest of a copy whose target has turned out to be a Phoenix table. Fills in `report`, which
// is the job's.
Status CopyIntoPhoenix(const CopyOptions& options, WriteJob& job, Resolver& resolver,
                       CopyReport& report, JobMonitor& monitor);

}  // namespace hbulk
