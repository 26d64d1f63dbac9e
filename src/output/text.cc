#include "output/text.h"

#include <simdutf.h>

#include <cctype>

#include "base/escape.h"

namespace hbulk::output {
namespace {

bool StartsWithEscape(std::string_view text) {
  const auto is_digit = [](uint8_t byte) { return std::isxdigit(byte) != 0; };
  return text.size() >= kEscapeSize && text.starts_with("\\x") && is_digit(text[2]) &&
         is_digit(text[3]);
}

}  // namespace

bool IsText(PaddedView bytes) {
  return IsAsciiText(bytes) ||
         (!bytes.contains('\0') && simdutf::validate_utf8(bytes.data(), bytes.size()));
}

void AppendReversibly(Buffer& out, PaddedView bytes) {
  if (!IsText(bytes)) {
    out.Commit(StoreBinary(out.Room(kEscapeSize * bytes.size()), bytes));
    return;
  }
  for (size_t at = 0; (at = bytes.find('\\')) != std::string_view::npos;) {
    out.Append(bytes.First(at + 1));
    if (StartsWithEscape(bytes.Skip(at))) out.Append("x5C");
    bytes = bytes.Skip(at + 1);
  }
  out.Append(bytes);
}

std::string Reversibly(std::string_view bytes) {
  Buffer text;
  AppendReversibly(text, Buffer(bytes).view());
  return std::string(text.view());
}

}  // namespace hbulk::output
