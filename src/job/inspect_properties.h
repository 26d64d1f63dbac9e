#pragma once

#include "hbulk/inspect.h"
#include "hfile/reader.h"

namespace hbulk {

// Fills in all that an open file says about itself.
void Describe(const hfile::Reader& reader, InspectedFile& file);

}  // namespace hbulk
