// Where things are under HBase's root:
//
//   .hbase-snapshot/SNAPSHOT/
//   data/NAMESPACE/TABLE/REGION/FAMILY/FILE
//   mobdir/data/...   values too large for their cells, in a region that holds no rows
//   .tmp/data/...     a table that is being deleted
//   archive/data/...  files that only snapshots and clones still need, and those of an export
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/table.h"
#include "fs/location.h"

namespace hbulk::snapshot {

Location SnapshotsDirectory(const Location& root);
Location TableDirectory(const Location& root, const TableName& table);

// Sorted by name, without HBase's own.
Result<std::vector<TableName>> ListTables(const Location& root);

// Both leave out names that start with a dot, and take a missing directory for an empty one.
Result<std::vector<std::string>> ListSubdirectories(const Location& directory);
Result<std::vector<FileStatus>> ListFiles(const Location& directory);

// The name of a region's directory.
std::string EncodeRegionName(const TableName& table, std::string_view start_row, int64_t id);

// One family of one region.
struct StoreAddress {
  Location root;
  TableName table;
  std::string region;
  std::string family;
  bool mob = false;

  static StoreAddress OfMob(const Location& root, const TableName& table, std::string_view family);

  // Where HBase writes its files.
  Location Directory() const;

  // Where one of them may be, in the order in which it moves. Fails if a part of the address, all
  // of which come from files, could lead elsewhere.
  Result<std::vector<Location>> Places(std::string_view file) const;
};

}  // namespace hbulk::snapshot
