#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hbulk/inspect.h"
#include "job/phoenix_catalog.h"
#include "snapshot/table_files.h"

namespace hbulk {

// InspectedTable::ddl. `known` is the table's catalog entry, if it has one and that was read.
// Without one, and if the options ask for it, this scans all of `files`.
Result<std::vector<std::string>> DdlOf(const snapshot::TableFiles& files,
                                       const std::optional<PhoenixTable>& known,
                                       const InspectOptions& options, Resolver& resolver,
                                       JobMonitor& monitor);

}  // namespace hbulk
