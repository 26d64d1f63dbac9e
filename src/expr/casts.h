#pragma once

#include <optional>
#include <string_view>

#include "expr/kernel.h"

namespace hbulk::expr {

// Spark's CAST in ANSI mode, with BINARY read as STRING. Null if there is none. The types must
// differ, and not both be bytes.
Kernel CastKernel(Type from, Type to);

// As Java's Double.parseDouble.
std::optional<double> ParseDouble(std::string_view text);

}  // namespace hbulk::expr
