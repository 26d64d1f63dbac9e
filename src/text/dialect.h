#pragma once

#include <optional>
#include <string>

namespace hbulk {

// How delimited text is punctuated. The delimiter must be non-empty, and none of the three may
// hold a line end or a byte of another.
struct Dialect {
  std::string delimiter = ",";

  // Special only at the start of a field. Inside a quoted field, two stand for one.
  std::optional<char> quote = '"';

  // Makes a following quote, escape, delimiter or line end ordinary; otherwise is ordinary itself.
  std::optional<char> escape;
};

}  // namespace hbulk
