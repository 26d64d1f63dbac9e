#include "expr/casts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <utility>

#include "base/strings.h"
#include "expr/characters.h"

namespace hbulk::expr {
namespace {

constexpr NoValue kMalformed = {"{0} cannot be cast to {type}"};
constexpr NoValue kOverflow = {"{0} overflows {type}"};

using Digits = std::array<char, 32>;

// Drops spaces and control characters from both ends. Only some of Spark's casts drop DEL.
std::string_view Stripped(std::string_view text, bool drops_del) {
  const auto is_blank = [&](uint8_t byte) { return byte <= ' ' || (drops_del && byte == 0x7F); };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

bool IsAnyOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return EqualIgnoringCase(text, word); });
}

template <typename T>
Maybe<int64_t> TextToInteger(PaddedView text) {
  std::string_view digits = Stripped(text, true);
  if (digits.starts_with('+') && !digits.starts_with("+-")) digits.remove_prefix(1);
  if (const auto number = ParseInteger<T>(digits)) return *number;
  return kMalformed;
}

Maybe<double> TextToDouble(PaddedView text) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::string_view word = Stripped(text, false);
  if (const auto number = ParseDouble(word)) return *number;
  if (IsAnyOf(word, {"inf", "+inf", "infinity", "+infinity"})) return kInfinity;
  if (IsAnyOf(word, {"-inf", "-infinity"})) return -kInfinity;
  if (IsAnyOf(word, {"nan"}) || word == "+NaN" || word == "-NaN") return std::nan("");
  return kMalformed;
}

Maybe<int64_t> TextToBoolean(PaddedView text) {
  const std::string_view word = Stripped(text, true);
  if (IsAnyOf(word, {"t", "true", "y", "yes", "1"})) return 1;
  if (IsAnyOf(word, {"f", "false", "n", "no", "0"})) return 0;
  return kMalformed;
}

template <typename T>
Maybe<int64_t> DoubleToInteger(double number) {
  using Limits = std::numeric_limits<T>;
  // The greatest BIGINT rounds up as a double, and Spark takes that double for it.
  const auto greatest = static_cast<double>(Limits::max());
  const double whole = std::trunc(number);
  if (std::isnan(whole) || whole < Limits::min() || whole > greatest) return kOverflow;
  return whole == greatest ? Limits::max() : static_cast<T>(whole);
}

Maybe<int64_t> BigintToInt(int64_t number) {
  if (!std::in_range<int32_t>(number)) return kOverflow;
  return number;
}

double IntegerToDouble(int64_t number) { return static_cast<double>(number); }

template <typename T>
int64_t IsNotZero(T number) {
  return number != 0;
}

Maybe<PaddedView> Kept(Arena& arena, std::string_view text) {
  char* out = arena.Allocate(text.size());
  if (out == nullptr) return kTooLarge;
  return PaddedView(out, text.copy(out, text.size()));
}

Maybe<PaddedView> BooleanToText(Arena& arena, int64_t truth) {
  return Kept(arena, truth != 0 ? "true" : "false");
}

Maybe<PaddedView> IntegerToText(Arena& arena, int64_t number) {
  Digits text;
  return Kept(arena, {text.data(), std::to_chars(text.begin(), text.end(), number).ptr});
}

// As Java's Double.toString: plain from 0.001 to 10 million, and always with a fraction.
Maybe<PaddedView> DoubleToText(Arena& arena, double number) {
  if (std::isnan(number)) return Kept(arena, "NaN");
  if (std::isinf(number)) return Kept(arena, number > 0 ? "Infinity" : "-Infinity");
  Digits text;
  const auto print = [&](auto... style) {
    return std::string_view(text.data(),
                            std::to_chars(text.begin(), text.end(), number, style...).ptr);
  };
  if (number == 0 || (std::abs(number) >= 1e-3 && std::abs(number) < 1e7)) {
    const std::string_view plain = print(std::chars_format::fixed);
    return Kept(arena, plain.contains('.') ? plain : print(std::chars_format::fixed, 1));
  }
  std::string_view shortest = print(std::chars_format::scientific);
  if (!shortest.contains('.')) shortest = print(std::chars_format::scientific, 1);
  const size_t mark = shortest.find('e');
  const int magnitude = *ParseInteger<int>(shortest.substr(mark + 2));
  const int exponent = shortest[mark + 1] == '-' ? -magnitude : magnitude;
  Digits java;
  return Kept(arena, {java.data(),
                      fmt::format_to(java.data(), "{}E{}", shortest.substr(0, mark), exponent)});
}

}  // namespace

std::optional<double> ParseDouble(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || (!IsDigit(text[0]) && text[0] != '.')) return std::nullopt;
  if (LowerAscii(text.back()) == 'd' || LowerAscii(text.back()) == 'f') text.remove_suffix(1);

  const bool is_hex = text.size() > 2 && EqualIgnoringCase(text.substr(0, 2), "0x") &&
                      text[2] != '-' && text.find_first_of("pP") != std::string_view::npos;
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (is_hex ? 2 : 0), text.end(), number,
                      is_hex ? std::chars_format::hex : std::chars_format::general);
  if (error == std::errc::invalid_argument || end != text.end()) return std::nullopt;
  // Only strtod tells infinity from zero.
  if (error != std::errc()) number = std::strtod(std::string(text).c_str(), nullptr);
  return negative ? -number : number;
}

Kernel CastKernel(Type from, Type to) {
  const auto by_source = [&](Kernel integer, Kernel real, Kernel text) {
    return IsBytes(from) ? text : from == Type::kDouble ? real : integer;
  };
  switch (to) {
    case Type::kBoolean:
      return by_source(Map<IsNotZero<int64_t>>, Map<IsNotZero<double>>, Map<TextToBoolean>);
    case Type::kInt:
      return by_source(Map<BigintToInt>, Map<DoubleToInteger<int32_t>>,
                       Map<TextToInteger<int32_t>>);
    case Type::kBigint:
      return by_source(Map<BigintToInt>, Map<DoubleToInteger<int64_t>>,
                       Map<TextToInteger<int64_t>>);
    case Type::kDouble:
      return by_source(Map<IntegerToDouble>, nullptr, Map<TextToDouble>);
    case Type::kString:
      if (from == Type::kBoolean) return Map<BooleanToText>;
      return by_source(Map<IntegerToText>, Map<DoubleToText>, nullptr);
    default:
      return nullptr;
  }
}

}  // namespace hbulk::expr
