// Finding HBase's root directory.
#pragma once

#include <optional>

#include "cluster/cluster.h"
#include "fs/location.h"

namespace hbulk {

// hbase.rootdir, if it is set.
Result<std::optional<Location>> ConfiguredRoot(Resolver& resolver);

// The same, or else what a server of `table` reveals.
Result<Location> FindRoot(Resolver& resolver, Cluster& cluster, const TableName& table);

}  // namespace hbulk
