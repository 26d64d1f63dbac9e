#include "expr/like.h"

#include "expr/characters.h"

namespace hbulk::expr {
namespace {

// Matching takes time in proportion to both sizes, so one of them is limited.
constexpr size_t kMaxPatternSize = 1024;

// In bytes that are not UTF-8, a false first byte does not swallow the text after it.
size_t NextCharacter(std::string_view text, size_t at) {
  const size_t end = at + CharacterSize(text.substr(at));
  do {
    ++at;
  } while (at < end && IsContinuation(text[at]));
  return at;
}

Maybe<int64_t> IsLike(PaddedView text, PaddedView pattern, PaddedView escape) {
  if (const char* fault = CheckPattern(pattern, escape[0])) return NoValue{fault};
  return int64_t{Matches(text, pattern, escape[0])};
}

}  // namespace

// On a mismatch, only the latest % need take more.
bool Matches(std::string_view text, std::string_view pattern, char escape) {
  size_t at = 0;
  size_t item = 0;
  size_t retry_at = 0;
  size_t retry_item = 0;
  const auto is_wild = [&](size_t index, char wildcard) {
    return index < pattern.size() && pattern[index] == wildcard && wildcard != escape;
  };
  while (at < text.size()) {
    const size_t literal = item + (item < pattern.size() && pattern[item] == escape ? 1 : 0);
    if (is_wild(item, '%')) {
      if (++item == pattern.size()) return true;
      retry_at = at;
      retry_item = item;
    } else if (is_wild(item, '_')) {
      at = NextCharacter(text, at);
      ++item;
    } else if (literal < pattern.size() && pattern[literal] == text[at]) {
      ++at;
      item = literal + 1;
    } else if (retry_item > 0) {
      at = retry_at = is_wild(retry_item, '_') ? NextCharacter(text, retry_at) : retry_at + 1;
      item = retry_item;
    } else {
      return false;
    }
  }
  while (is_wild(item, '%')) ++item;
  return item == pattern.size();
}

const char* CheckPattern(std::string_view pattern, char escape) {
  if (pattern.size() > kMaxPatternSize) return "a LIKE pattern is longer than 1,024 bytes";
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != escape) continue;
    ++at;
    if (at == pattern.size() ||
        (pattern[at] != '%' && pattern[at] != '_' && pattern[at] != escape)) {
      return "in a LIKE pattern, only %, _ or itself may follow the escape character";
    }
  }
  return nullptr;
}

void Like(const Call& call) { Map<IsLike>(call); }

}  // namespace hbulk::expr
