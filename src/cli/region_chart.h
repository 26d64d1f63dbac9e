#pragma once

#include <span>
#include <string>

#include "hbulk/inspect.h"

namespace hbulk {

// Regions' sizes as bars, in row order and on one screen, and a line that measures their skew.
// Where neighbours must share a line, its bar is that of the largest, so no hot region hides.
std::string RegionChart(std::span<const InspectedTable::Region> regions);

}  // namespace hbulk
