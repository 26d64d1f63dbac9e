// A DECIMAL value is base-100 digits after their exponent e, with no zero at either end:
//
//   zero      80
//   positive  C1 + e | each digit + 1
//   negative  3E - e | each 101 - digit | 66, unless there are twenty digits
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.h"
#include "phoenix/type.h"

namespace hbulk::phoenix {

using Int128 = __int128;

// Java's parsers take a plus sign where std::from_chars does not.
inline std::string_view WithoutPlus(std::string_view number) {
  if (number.starts_with('+') && !number.starts_with("+-")) number.remove_prefix(1);
  return number;
}

class Decimal {
 public:
  static constexpr int kMaxDigits = 38;

  // As Java's BigDecimal reads it, and rounded half up to kMaxDigits.
  static std::optional<Decimal> Parse(std::string_view text);

  // `unscaled` divided by ten to the `scale`.
  static Decimal Of(Int128 unscaled, int scale = 0);

  // The shortest that reads back as `number`. Empty unless that is finite.
  static std::optional<Decimal> OfDouble(double number);

  static bool IsValue(std::string_view bytes);
  static Decimal OfValue(std::string_view value);

  // Like Phoenix, drops the digits past the type's scale, except for an array's element.
  Misfit AppendValue(const Type& type, Buffer& out) const;

  // With no exponent, and at least `min_scale` digits after the point.
  void AppendText(int min_scale, Buffer& out) const;

  // Times ten to the `scale`. Empty if that leaves a fraction, or more than kMaxDigits. A DEFAULT,
  // or a cell that Phoenix did not write, can have more digits than its column declares.
  std::optional<Int128> Unscaled(int scale) const;

  // How many digits it needs after the point, and before it.
  int scale() const { return std::max(count_ - point_, 0); }
  int whole_digits() const { return std::max(point_, 0); }
  int significant_digits() const { return count_; }

 private:
  void TrimZeros();
  void RoundUp();

  // The number is 0.DIGITS times ten to the `point_`. Zero has no digits.
  bool negative_ = false;
  int count_ = 0;
  int point_ = 0;
  std::array<uint8_t, kMaxDigits + 4> digits_;
};

}  // namespace hbulk::phoenix
