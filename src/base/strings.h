#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hbulk {

// Keeps empty parts. An empty text has no parts.
std::vector<std::string_view> Split(std::string_view text, char separator);
std::string_view Trim(std::string_view text);
bool EqualIgnoringCase(std::string_view a, std::string_view b);

// Empty unless all of `text` is a decimal integer that fits.
template <std::integral T>
std::optional<T> ParseInteger(std::string_view text) {
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// "1 file", "1,204 files".
std::string Counted(uint64_t count, std::string_view noun);

// "512 B", "1.5 GB", in powers of 1024 as --memory counts.
std::string FormatSize(uint64_t bytes);

// 32 random hexadecimal digits.
std::string RandomId();

}  // namespace hbulk
