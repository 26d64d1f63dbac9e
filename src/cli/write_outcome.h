// The outcomes of the jobs that sort: import, copy and diff.
#pragma once

#include "cli/outcome.h"
#include "hbulk/copy.h"
#include "hbulk/diff.h"
#include "hbulk/import.h"

namespace hbulk {

Outcome Describe(const ImportReport& report, double seconds);
Outcome Describe(const CopyReport& report, double seconds);
Outcome Describe(const DiffReport& report, double seconds);

}  // namespace hbulk
