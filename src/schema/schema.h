// Table descriptors, to and from the wire.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/table.h"

namespace hbulk {

namespace wire {
class Schema;
class Table;
}  // namespace wire

class Configuration;

struct TableSchema {
  TableDescriptor descriptor;
  // A family lists its files in a manifest (the FILE tracker), so being in the region's directory
  // does not make a file part of the table.
  bool tracks_files = false;
  // It is a Phoenix index whose unverified rows are checked against the data when they are read.
  bool repairs_on_read = false;
};

// `conf` supplies the settings that a table may leave to the cluster.
Result<TableSchema> FromWire(const wire::Schema& schema, const Configuration& conf);
TableName FromWire(const wire::Table& table);
wire::Schema ToWire(const TableDescriptor& table);
wire::Table ToWire(const TableName& name);

struct FamilyAttribute {
  std::string_view key;
  std::string value;
};

// As HBase stores them. Those that matter only to reading are left out while at their defaults.
std::vector<FamilyAttribute> AttributesOf(const FamilySettings& family);

}  // namespace hbulk
