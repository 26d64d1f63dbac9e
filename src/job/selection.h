#pragma once

#include "fs/location.h"
#include "hbulk/source.h"
#include "snapshot/selection.h"
#include "snapshot/table_files.h"

namespace hbulk {

// Checks the options against the table, and reads the clock for TTLs. `limit` is left to the
// caller. The rows selected are those in any range or with any prefix.
Result<snapshot::Selection> MakeSelection(const SelectionOptions& options,
                                          const snapshot::TableFiles& table, Resolver& resolver);

}  // namespace hbulk
