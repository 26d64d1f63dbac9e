#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/status.h"
#include "expr/syntax.h"

namespace hbulk::expr {

inline constexpr size_t kMaxTextSize = 256 * kKiB;
inline constexpr size_t kMaxNesting = 100;

// A mistake is kUsage, and its message shows the text with a caret.
Result<Node> Parse(std::string_view text, Dialect dialect = Dialect::kSpark);

// An expression in a list such as that of SELECT.
struct ListItem {
  Node root;
  std::string_view text;            // Of the expression.
  std::optional<std::string> name;  // After AS.
  size_t size = 0;                  // Up to the comma or the end.
};

// Parses the first item of `list`.
Result<ListItem> ParseListItem(std::string_view list);

}  // namespace hbulk::expr
