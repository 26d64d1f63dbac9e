#include "output/value_type.h"

#include <fmt/ranges.h>
#include <simdutf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/escape.h"
#include "base/strings.h"

namespace hbulk::output {
namespace {

struct TypeFacts {
  std::string_view name;
  size_t width = 0;
};

constexpr std::array<TypeFacts, 11> kTypes = {{{"undeclared"},
                                               {"string"},
                                               {"binary"},
                                               {"short", 2},
                                               {"int", 4},
                                               {"long", 8},
                                               {"float", 4},
                                               {"double", 8},
                                               {"boolean", 1},
                                               {"decimal"},
                                               {"verbatim"}}};

constexpr size_t kScaleSize = sizeof(int32_t);
constexpr size_t kMaxDecimalSize = 1024;  // Finding the digits takes quadratic time.
constexpr size_t kLongestNumber = 32;

template <std::integral T>
bool AppendInteger(Buffer& out, std::string_view value) {
  char* start = out.Room(kLongestNumber);
  out.Commit(std::to_chars(start, start + kLongestNumber, LoadBig<T>(value.data())).ptr);
  return true;
}

template <std::floating_point T>
bool AppendFloat(Buffer& out, T number) {
  if (!std::isfinite(number)) {
    out.Append(std::isnan(number) ? "NaN" : number > 0 ? "Infinity" : "-Infinity");
    return false;
  }
  char* start = out.Room(kLongestNumber);
  char* end = std::to_chars(start, start + kLongestNumber, number).ptr;
  out.Commit(end);
  // Or readers would take it for an integer, and lose the sign of zero.
  if (std::string_view(start, end).find_first_of(".e") == std::string_view::npos) out.Append(".0");
  return true;
}

// The decimal digits of a big-endian integer's magnitude, by long division.
std::string DigitsOf(std::string bytes, bool negative) {
  if (negative) {
    for (char& byte : bytes) byte = static_cast<char>(~byte);
    for (char& byte : std::views::reverse(bytes)) {
      byte = static_cast<char>(byte + 1);
      if (byte != 0) break;
    }
  }
  std::string digits;
  do {
    unsigned rest = 0;
    for (char& byte : bytes) {
      rest = rest << 8 | static_cast<uint8_t>(byte);
      byte = static_cast<char>(rest / 10);
      rest %= 10;
    }
    digits += static_cast<char>('0' + rest);
    bytes.erase(0, bytes.find_first_not_of('\0'));
  } while (!bytes.empty());
  std::ranges::reverse(digits);
  return digits;
}

bool AppendDecimal(Buffer& out, std::string_view value) {
  constexpr int64_t kMaxPlainScale = 100;
  const int64_t scale = LoadBig<int32_t>(value.data());
  const bool negative = static_cast<int8_t>(value[kScaleSize]) < 0;
  std::string digits = DigitsOf(std::string(value.substr(kScaleSize)), negative);
  if (scale < 0 || scale > kMaxPlainScale) {
    digits += fmt::format("E{:+}", -scale);
  } else if (scale > 0) {
    digits.insert(0, std::max<int64_t>(0, scale + 1 - std::ssize(digits)), '0');
    digits.insert(digits.size() - scale, 1, '.');
  }
  if (negative) out.AppendBig('-');
  out.Append(digits);
  return true;
}

}  // namespace

std::string_view NameOf(ValueType type) { return kTypes[std::to_underlying(type)].name; }
size_t WidthOf(ValueType type) { return kTypes[std::to_underlying(type)].width; }

Result<ValueType> ParseValueType(std::string_view name) {
  constexpr size_t kDeclarable = std::to_underlying(ValueType::kVerbatim) - 1;
  for (size_t i = 1; i <= kDeclarable; ++i) {
    if (EqualIgnoringCase(name, kTypes[i].name)) return static_cast<ValueType>(i);
  }
  const auto names = kTypes | std::views::drop(1) | std::views::take(kDeclarable) |
                     std::views::transform(&TypeFacts::name);
  return Fail(ErrorCode::kUsage, "there is no type {}", Quoted(name))
      .Advise("Choose one of {}.", fmt::join(names, ", "));
}

Status CheckValue(ValueType type, std::string_view value) {
  const auto mismatch = [&](std::string_view needs) {
    return Fail(ErrorCode::kBadInput, "{} has {}, but type {} takes {}", Quoted(value),
                Counted(value.size(), "byte"), NameOf(type), needs);
  };
  if (const size_t width = WidthOf(type); width > 0 && value.size() != width) {
    return mismatch(std::to_string(width));
  }
  if (type == ValueType::kDecimal &&
      (value.size() <= kScaleSize || value.size() > kMaxDecimalSize)) {
    return mismatch(fmt::format("{} to {}", kScaleSize + 1, kMaxDecimalSize));
  }
  if (type == ValueType::kString && !simdutf::validate_utf8(value.data(), value.size())) {
    return Fail(ErrorCode::kBadInput, "{} is not UTF-8, as type string requires", Quoted(value));
  }
  return {};
}

bool AppendNumber(Buffer& out, ValueType type, std::string_view value) {
  switch (type) {
    case ValueType::kShort:
      return AppendInteger<int16_t>(out, value);
    case ValueType::kInt:
      return AppendInteger<int32_t>(out, value);
    case ValueType::kLong:
      return AppendInteger<int64_t>(out, value);
    case ValueType::kFloat:
      return AppendFloat(out, std::bit_cast<float>(LoadBig<uint32_t>(value.data())));
    case ValueType::kDouble:
      return AppendFloat(out, std::bit_cast<double>(LoadBig<uint64_t>(value.data())));
    case ValueType::kBoolean:
      out.Append(value[0] != 0 ? "true" : "false");
      return true;
    default:
      return AppendDecimal(out, value);
  }
}

}  // namespace hbulk::output
