#include "fs/url.h"

#include <cctype>

namespace hbulk {

std::optional<UrlParts> UrlParts::Parse(std::string_view text) {
  const size_t colon = text.find(":/");
  if (colon == 0 || colon == std::string_view::npos) return std::nullopt;
  UrlParts url;
  for (const unsigned char byte : text.substr(0, colon)) {
    if (std::isalnum(byte) == 0) return std::nullopt;
    url.scheme += static_cast<char>(std::tolower(byte));
  }
  text.remove_prefix(colon + 1);
  if (text.starts_with("//")) {
    url.authority = text.substr(2, text.find('/', 2) - 2);
    text.remove_prefix(2 + url.authority.size());
  }
  url.path = text.empty() ? "/" : text;
  return url;
}

}  // namespace hbulk
