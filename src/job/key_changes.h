// Old and new row keys side by side, for people. Each needs an input with a key expression.
#pragma once

#include <vector>

#include "hbulk/write.h"
#include "job/row_fragments.h"
#include "job/scan_input.h"

namespace hbulk {

// Of the first few rows.
Result<std::vector<Forecast::Key>> ExampleKeys(const ScanInput& input);

// Always an error. Fragments lack their old keys, so it reads the two rows' stretches again.
Status ExplainClash(const ScanInput& input, const KeyClash& clash);

}  // namespace hbulk
