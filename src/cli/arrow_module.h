#pragma once

#include "hbulk/columnar.h"

namespace hbulk {

// Loads hbulk-arrow.so from beside the program, and keeps it loaded.
Result<ColumnarFactory> LoadArrowModule();

}  // namespace hbulk
