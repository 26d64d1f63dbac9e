#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "expr/syntax.h"

namespace hbulk::expr {

// Two more lines for a message: the text around `place`, and carets under it.
std::string PointAt(std::string_view text, Place place);

template <typename... Args>
Failure Mistake(std::string_view text, Place place, fmt::format_string<Args...> format,
                Args&&... args) {
  return Fail(ErrorCode::kUsage, "{}{}", fmt::format(format, std::forward<Args>(args)...),
              PointAt(text, place));
}

}  // namespace hbulk::expr
