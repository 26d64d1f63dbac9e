#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conf/endpoint.h"

namespace hbulk {

namespace wire {
class Row;
}

struct Region {
  std::string name;
  std::string start_row;
  std::string end_row;             // Not included. Empty for the last region.
  std::optional<Endpoint> server;  // Empty unless the region is open.
};

// Reads a row of hbase:meta. Empty for a split parent, whose rows its daughters hold.
Result<std::optional<Region>> ParseMetaRow(const wire::Row& row);

// Fails, as kIo, unless each row has exactly one region. A scan that races a split or a merge can
// see a hole or an overlap.
Status CheckTiling(std::span<const Region> regions);

// These need regions that tile.
size_t RegionOf(std::span<const Region> regions, std::string_view row);
std::vector<std::string> SplitRowsOf(std::span<const Region> regions);

}  // namespace hbulk
