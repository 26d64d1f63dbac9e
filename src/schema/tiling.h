#pragma once

#include <functional>
#include <optional>
#include <string_view>

namespace hbulk {

// The row at which `regions`, sorted by their `start_row`, first leave a hole or overlap. Empty if
// every row has exactly one region. `end_row` is the member that ends each.
template <typename Regions, typename EndRow>
std::optional<std::string_view> FindUntiledRow(const Regions& regions, EndRow end_row) {
  std::string_view next_row;
  for (const auto& region : regions) {
    const std::string_view end = std::invoke(end_row, region);
    if (region.start_row != next_row) break;
    if (end.empty() && &region == &regions.back()) return std::nullopt;
    if (end <= next_row) break;
    next_row = end;
  }
  return next_row;
}

}  // namespace hbulk
