// Finding out whether a table is Phoenix's, and what SQL knows of it. The catalog is the snapshot
// that `options.catalog` names, or else the live one, of which only the rows needed are read.
#pragma once

#include <optional>
#include <vector>

#include "fs/location.h"
#include "hbulk/monitor.h"
#include "hbulk/source.h"
#include "phoenix/table.h"

namespace hbulk {

enum class WithViews : uint8_t { kNo, kYes };

struct PhoenixTable {
  phoenix::Table table;               // Open `table.physical` for its rows.
  std::vector<phoenix::Table> views;  // If asked for: all that derive from it, with their indexes.
};

// For a live table, as the user named it in `options.name`. An HBase table of just that name comes
// first; otherwise it is read as SQL would: `sales.orders` is SALES.ORDERS. Empty for a plain
// table, which costs one call to the master, and for a name that is neither.
Result<std::optional<PhoenixTable>> FindPhoenixTable(const SourceOptions& options,
                                                     Resolver& resolver, JobMonitor& monitor,
                                                     WithViews with_views = WithViews::kNo);

// For an HBase table that is already found, such as a snapshot's. A plain table costs nothing.
Result<std::optional<PhoenixTable>> PhoenixTableOf(const TableDescriptor& descriptor,
                                                   const SourceOptions& options, Resolver& resolver,
                                                   JobMonitor& monitor,
                                                   WithViews with_views = WithViews::kNo);

}  // namespace hbulk
