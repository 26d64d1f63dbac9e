#include "base/escape.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>

namespace hbulk {
namespace {

constexpr bool IsPrintableAscii(uint8_t byte) { return byte >= ' ' && byte <= '~'; }

constexpr std::array<char, kEscapeSize> EscapeOf(uint8_t byte) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  return {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
}

struct BinaryForm {
  std::array<char, kEscapeSize> text;
  uint32_t size;
};

constexpr auto kBinaryForms = [] {
  std::array<BinaryForm, 256> forms{};
  for (uint8_t byte = 0; BinaryForm& form : forms) {
    form = IsPrintableAscii(byte) && byte != '\\' ? BinaryForm{{static_cast<char>(byte)}, 1}
                                                  : BinaryForm{EscapeOf(byte), kEscapeSize};
    ++byte;
  }
  return forms;
}();

// No branch depends on the bytes, which in binary keys are random.
char* StoreEachByte(char* out, std::string_view bytes) {
  for (const uint8_t byte : bytes) {
    std::memcpy(out, kBinaryForms[byte].text.data(), kEscapeSize);
    out += kBinaryForms[byte].size;
  }
  return out;
}

// How many of these 16 bytes come before the first that needs an escape.
size_t PlainPrefix(const char* bytes) {
  using Lanes [[gnu::vector_size(16)]] = int8_t;  // Signed, so 0x80 and above are below ' '.
  Lanes lanes;
  std::memcpy(&lanes, bytes, sizeof(lanes));
  const auto [low, high] =
      std::bit_cast<std::array<uint64_t, 2>>((lanes < ' ') | (lanes > '~') | (lanes == '\\'));
  return (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
}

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

char* StoreBinary(char* out, PaddedView bytes) {
  constexpr size_t kStep = 16;
  for (;;) {
    const PaddedView part = bytes.First(kStep);
    std::memcpy(out, part.data(), kStep);
    out = PlainPrefix(part.data()) >= part.size() ? out + part.size() : StoreEachByte(out, part);
    if (bytes.size() <= kStep) return out;
    bytes = bytes.Skip(kStep);
  }
}

void AppendBinary(Buffer& out, std::string_view bytes) {
  out.Commit(StoreEachByte(out.Room(bytes.size() * kEscapeSize), bytes));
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
    if (size == 0) std::ranges::copy(EscapeOf(bytes[0]), out.Extend(kEscapeSize));
    out.Append(bytes.substr(0, size));
    bytes.remove_prefix(std::max<size_t>(size, 1));
  }
  return std::string(out.view());
}

std::string Excerpt(std::string_view bytes) {
  constexpr size_t kLongest = 200;
  return Printable(bytes.substr(0, kLongest)) + (bytes.size() > kLongest ? "..." : "");
}

std::string Quoted(std::string_view bytes) { return fmt::format("\"{}\"", Excerpt(bytes)); }

}  // namespace hbulk
