#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hbulk {

// A URL as Hadoop reads one: the path is literal text, with no escapes, query or fragment.
struct UrlParts {
  std::string scheme;  // In lower case.
  std::string authority;
  std::string path;  // Starts with a slash.

  // Takes "scheme://authority/path" and "scheme:/path". Empty for anything else.
  static std::optional<UrlParts> Parse(std::string_view text);
};

}  // namespace hbulk
