#pragma once

#include <string_view>

#include "base/status.h"
#include "job/phoenix_condition.h"

namespace hbulk {

// Takes Phoenix's SQL, as far as docs/phoenix-scan.md lists it. The rest is kUsage.
Result<PhoenixCondition> CompilePhoenixWhere(std::string_view text, const phoenix::Table& table);

}  // namespace hbulk
