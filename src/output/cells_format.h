#pragma once

#include "output/format.h"

namespace hbulk::output {

// A line for each cell: row, family, qualifier, timestamp, type and value, with tabs between them
// and bytes escaped as HBase's Bytes.toStringBinary does. Holds nothing back, so a row may be of
// any size.
std::unique_ptr<Format> CellsFormat();

}  // namespace hbulk::output
