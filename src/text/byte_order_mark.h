#pragma once

#include <string_view>

namespace hbulk {

// Some editors start a UTF-8 file with it.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

inline void SkipByteOrderMark(std::string_view& text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
}

}  // namespace hbulk
