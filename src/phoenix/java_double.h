#pragma once

#include <optional>

#include "phoenix/decimal.h"

namespace hbulk::phoenix {

// The digits that Java 8 to 18 print for a double, which are not always the shortest, nor the
// nearest. An index's key holds them. Empty if not finite, or far beyond a DECIMAL.
std::optional<Decimal> DecimalAsInJava(double number);

}  // namespace hbulk::phoenix
