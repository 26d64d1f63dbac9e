// Inspection of tables and snapshots, short of opening their files.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fs/location.h"
#include "hbulk/inspect.h"
#include "schema/snapshot_info.h"
#include "snapshot/table_files.h"

namespace hbulk {

// Takes no snapshot, and so flushes nothing: the files are those in the regions' directories.
Result<snapshot::TableFiles> ListLiveTable(const SourceOptions& options, Resolver& resolver,
                                           JobMonitor& monitor);

// Each HFile once, though after a split two regions share it.
std::vector<const snapshot::StoreFile*> DistinctFiles(const snapshot::TableFiles& table);

// A missing file whose size is not recorded counts as empty.
Result<InspectedTable> DescribeTable(const snapshot::TableFiles& table, const JobMonitor& monitor);
InspectedSnapshot DescribeSnapshot(const SnapshotInfo& info);

// From the file system if the options give a root, and otherwise from the master.
Result<InspectReport> ListTablesAndSnapshots(const SourceOptions& options, Resolver& resolver,
                                             JobMonitor& monitor);

}  // namespace hbulk
