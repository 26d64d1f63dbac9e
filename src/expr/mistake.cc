#include "expr/mistake.h"

#include <algorithm>

#include "base/escape.h"
#include "expr/characters.h"

namespace hbulk::expr {
namespace {

std::string OnOneLine(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, IsSpace, ' ');
  return Printable(line);
}

}  // namespace

std::string PointAt(std::string_view text, Place place) {
  constexpr size_t kContext = 60;
  const auto boundary = [&](size_t at) {
    while (at < text.size() && IsContinuation(text[at])) ++at;
    return std::min(at, text.size());
  };
  const size_t first =
      std::min(place.begin, boundary(place.begin - std::min(place.begin, kContext)));
  const size_t last = boundary(place.begin + kContext);
  const auto part = [&](size_t from, size_t to) { return OnOneLine(text.substr(from, to - from)); };

  const std::string before = (first > 0 ? "..." : "") + part(first, place.begin);
  const size_t carets = CountCharacters(part(place.begin, std::min(place.end, last)));
  return fmt::format("\n{}{}{}\n{}{}", before, part(place.begin, last),
                     last < text.size() ? "..." : "", std::string(CountCharacters(before), ' '),
                     std::string(std::max<size_t>(carets, 1), '^'));
}

}  // namespace hbulk::expr
