#pragma once

#include <string_view>

#include "base/bytes.h"
#include "base/status.h"
#include "expr/syntax.h"

namespace hbulk::expr {

inline constexpr size_t kMaxTextSize = 256 * kKiB;
inline constexpr size_t kMaxNesting = 100;

// A mistake is kUsage, and its message shows the text with a caret.
Result<Node> Parse(std::string_view text, Dialect dialect = Dialect::kSpark);

}  // namespace hbulk::expr
