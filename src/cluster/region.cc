#include "cluster/region.h"

#include <algorithm>

#include "base/escape.h"
#include "cluster/hbase.pb.h"
#include "schema/tiling.h"

namespace hbulk {

Result<std::optional<Region>> ParseMetaRow(const wire::Row& row) {
  const auto column = [&](std::string_view qualifier) {
    const auto cell = std::ranges::find(row.cells(), qualifier, &wire::Row::Cell::qualifier);
    return cell == row.cells().end() ? std::string_view() : std::string_view(cell->value());
  };
  const std::string_view encoded = column("regioninfo");
  if (encoded.empty()) return std::nullopt;
  const std::string& name = row.cells(0).row();
  wire::RegionInfo info;
  if (!encoded.starts_with("PBUF") || !info.ParseFromString(encoded.substr(4))) {
    return Fail(ErrorCode::kCorrupt, "the row {} of hbase:meta describes no region", Quoted(name));
  }
  const std::string_view state = column("state");
  if (info.was_split() || state == "SPLIT") return std::nullopt;
  Region region{.name = name, .start_row = info.start_row(), .end_row = info.end_row()};
  if (const auto server = Endpoint::Parse(column("server"), 0);
      server && (state == "OPEN" || state.empty())) {
    region.server = *server;
  }
  return region;
}

Status CheckTiling(std::span<const Region> regions) {
  const auto row = FindUntiledRow(regions, &Region::end_row);
  if (!row) return {};
  return Fail(ErrorCode::kIo, "hbase:meta has a hole or an overlap at row \"{}\"", ToBinary(*row))
      .Advise("If that lasts, see the master's HBCK report.");
}

size_t RegionOf(std::span<const Region> regions, std::string_view row) {
  return std::ranges::upper_bound(regions, row, {}, &Region::start_row) - regions.begin() - 1;
}

std::vector<std::string> SplitRowsOf(std::span<const Region> regions) {
  std::vector<std::string> rows;
  for (const Region& region : regions.subspan(1)) rows.push_back(region.start_row);
  return rows;
}

}  // namespace hbulk
