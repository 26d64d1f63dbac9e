#pragma once

#include <string_view>

#include "base/status.h"
#include "expr/syntax.h"
#include "phoenix/table.h"
#include "snapshot/selection.h"

namespace hbulk {

// The values of a column that equal a literal: those before `start` are less, and those from `stop`
// on are greater. If its type cannot hold the literal, as an INTEGER cannot 1.5, the two are the
// same. `literal` was parsed from `text`. Fails, as kUsage, if the two cannot be compared.
Result<snapshot::RowRange> ValuesEqualTo(const expr::Node& literal, std::string_view text,
                                         const phoenix::Column& column);

}  // namespace hbulk
