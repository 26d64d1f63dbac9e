#include "base/escape.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace hbulk {
namespace {

constexpr size_t kEscapeSize = 4;

char* StoreEscape(char* out, uint8_t byte) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  return std::ranges::copy(std::initializer_list{'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]},
                           out)
      .out;
}

bool IsPrintableAscii(uint8_t byte) { return byte >= ' ' && byte <= '~'; }

// The size of the character that `bytes` starts with, or zero if it must be escaped.
size_t PrintableSize(std::string_view bytes) {
  const auto lead = static_cast<uint8_t>(bytes[0]);
  if (lead < 0x80) return IsPrintableAscii(lead) ? 1 : 0;
  const std::string_view character = bytes.substr(0, std::countl_one(lead));
  const bool c1_control = character < "\xC2\xA0";
  return !c1_control && simdutf::validate_utf8(character.data(), character.size())
             ? character.size()
             : 0;
}

}  // namespace

void AppendBinary(Buffer& out, std::string_view bytes) {
  char* end = out.Room(bytes.size() * kEscapeSize);
  for (const char byte : bytes) {
    if (IsPrintableAscii(byte) && byte != '\\') [[likely]] {
      *end++ = byte;
    } else {
      end = StoreEscape(end, byte);
    }
  }
  out.Commit(end);
}

std::string ToBinary(std::string_view bytes) {
  Buffer out;
  AppendBinary(out, bytes);
  return std::string(out.view());
}

std::string FromBinary(std::string_view text) {
  std::string bytes;
  while (!text.empty()) {
    uint8_t byte = 0;
    const bool escaped =
        text.size() >= kEscapeSize && text.starts_with("\\x") &&
        std::from_chars(text.data() + 2, text.data() + kEscapeSize, byte, 16).ptr ==
            text.data() + kEscapeSize;
    bytes += escaped ? static_cast<char>(byte) : text[0];
    text.remove_prefix(escaped ? kEscapeSize : 1);
  }
  return bytes;
}

std::string Printable(std::string_view bytes) {
  Buffer out;
  while (!bytes.empty()) {
    const size_t size = PrintableSize(bytes);
    if (size == 0) StoreEscape(out.Extend(kEscapeSize), bytes[0]);
    out.Append(bytes.substr(0, size));
    bytes.remove_prefix(std::max<size_t>(size, 1));
  }
  return std::string(out.view());
}

std::string Quoted(std::string_view bytes) {
  constexpr size_t kLongest = 200;
  if (bytes.size() <= kLongest) return fmt::format("\"{}\"", Printable(bytes));
  return fmt::format("\"{}\"... ({} bytes)", Printable(bytes.substr(0, kLongest)), bytes.size());
}

}  // namespace hbulk
