#pragma once

#include <vector>

#include "job/phoenix_index_rows.h"
#include "job/write_target.h"
#include "snapshot/table_files.h"

namespace hbulk {

struct IndexFiles {
  struct Store {
    Manifest markers;  // Make both its new and its stale rows unverified, if it has read repair.
    Manifest rows;     // Write the new ones, and delete the stale.
  };

  std::vector<Store> stores;
  std::vector<std::string> local_splits;  // The regions for which local indexes were built.
  IndexRowMaker::Counts counts;
  SortReport sort;
};

// The data's table at two moments. Either is null if it was empty, or has not come.
struct TableMoments {
  const snapshot::TableFiles* before = nullptr;
  const snapshot::TableFiles* after = nullptr;
};

// Sorts the index rows of the staged rows, and builds their files under `staging`. With an `after`,
// the files only mend the rows that others wrote, and a store that has markers needs no rows.
Result<IndexFiles> BuildIndexFiles(PhoenixIndexes& indexes, const StagedRows& staged,
                                   TableMoments table, const Location& staging,
                                   JobMonitor& monitor);

}  // namespace hbulk
