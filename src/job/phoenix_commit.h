#pragma once

#include "job/phoenix_indexes.h"
#include "job/write_target.h"

namespace hbulk {

// Builds the index rows of the staged rows, and loads both such that no query is wrong wherever the
// job stops. Fills in the state of an error that comes after the first change.
Status CommitWithIndexes(PhoenixIndexes& indexes, const StagedRows& staged,
                         ScopedDirectory& staging, Resolver& resolver, WriteReport& report,
                         JobMonitor& monitor);

}  // namespace hbulk
