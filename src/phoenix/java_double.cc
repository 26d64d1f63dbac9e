#include "phoenix/java_double.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <ranges>

namespace hbulk::phoenix {
namespace {

constexpr int kSignificandBits = 53;
constexpr int kMaxBinaryExponent = 440;

// Large enough for ten to the 150 times a significand.
class Natural {
 public:
  Natural(uint64_t start, int fives, int twos) : words_{start} {
    for (; fives > 0; fives -= 27) {
      uint64_t power = 1;
      for (int i = std::min(fives, 27); i > 0; --i) power *= 5;
      Multiply(power);
    }
    for (; twos > 0; twos -= 63) Multiply(uint64_t{1} << std::min(twos, 63));
  }

  void Multiply(uint64_t factor) {
    unsigned __int128 carry = 0;
    for (uint64_t& word : words_) {
      carry += static_cast<unsigned __int128>(word) * factor;
      word = static_cast<uint64_t>(carry);
      carry >>= 64;
    }
  }

  Natural Plus(const Natural& other, int sign = 1) const {
    Natural sum = *this;
    Int128 carry = 0;
    for (size_t i = 0; i < words_.size(); ++i) {
      carry += words_[i] + sign * Int128{other.words_[i]};
      sum.words_[i] = static_cast<uint64_t>(carry);
      carry >>= 64;
    }
    return sum;
  }

  int Bits() const {
    size_t top = words_.size() - 1;
    while (top > 0 && words_[top] == 0) --top;
    return static_cast<int>(64 * top) + std::bit_width(words_[top]);
  }

  auto operator<=>(const Natural& other) const {
    return std::lexicographical_compare_three_way(words_.rbegin(), words_.rend(),
                                                  other.words_.rbegin(), other.words_.rend());
  }
  bool operator==(const Natural&) const = default;

 private:
  std::array<uint64_t, 8> words_;
};

// A whole number is printed in full, but for the digits below a quarter of its precision.
Decimal OfWhole(int64_t whole, int exponent) {
  int64_t unit = 1;
  while (exponent > kSignificandBits + 1 && unit * 10 <= int64_t{1}
                                                             << (exponent - kSignificandBits - 1))
    unit *= 10;
  return Decimal::Of((Int128{whole} + (whole < 0 ? -unit : unit) / 2) / unit * unit);
}

// Steele and White's method: digits of value / scale, until the rest is within the margin.
Decimal OfFraction(double number, int exponent) {
  auto odd = static_cast<uint64_t>(std::ldexp(std::abs(number), kSignificandBits - 1 - exponent));
  const double mantissa = std::ldexp(std::abs(number), -exponent);
  odd >>= std::countr_zero(odd);
  const int odd_twos = exponent + 1 - std::bit_width(odd);
  // This estimate can be one too high, which gives a leading zero.
  int power = static_cast<int>(
      std::floor((mantissa - 1.5) * 0.289529654 + 0.176091259 + exponent * 0.301029995663981));
  const int margin_twos = exponent - kSignificandBits - (odd == 1 ? 1 : 0);
  const int shift = -std::min(margin_twos, power);
  Natural value(odd, -power, odd_twos + shift);
  Natural margin(1, -power, margin_twos + shift);
  const Natural scale(1, power, power + shift);
  Natural ten_scales = scale;
  ten_scales.Multiply(10);

  // Where the numbers start out small, Java uses a long, and lets it overflow.
  const auto bits_of_fives = [](int fives) { return fives > 0 ? Natural(1, fives, 0).Bits() : 0; };
  const bool in_long = std::bit_width(odd) + odd_twos + shift + bits_of_fives(-power) < 64 &&
                       power + shift + 1 + bits_of_fives(std::max(power, 0) + 1) < 64;
  Int128 digits = 0;
  bool low = false;
  bool high = false;
  for (bool first = true; !low && !high; first = false, --power) {
    for (digits *= 10; value >= scale; ++digits) value = value.Plus(scale, -1);
    value.Multiply(10);
    margin.Multiply(10);
    const Natural reach = value.Plus(margin);
    low = value < margin;
    high = in_long ? reach > ten_scales && reach.Bits() < 64 : reach >= ten_scales;
    if (in_long && margin.Bits() == 64) low = high = true;
    const int printed_power = power - (digits == 0 && !high ? 1 : 0);
    if (first && (printed_power < -3 || printed_power >= 8)) low = high = false;
  }
  const auto side = value.Plus(value) <=> ten_scales;
  if (high && (!low || side > 0 || (side == 0 && digits % 2 == 1))) ++digits;
  return Decimal::Of(number < 0 ? -digits : digits, -power - 1);
}

}  // namespace

std::optional<Decimal> DecimalAsInJava(double number) {
  if (number == 0) return Decimal::Of(0);
  if (!std::isfinite(number)) return std::nullopt;
  const int exponent = std::ilogb(number);
  if (std::abs(exponent) > kMaxBinaryExponent) return std::nullopt;
  if (exponent < 63 && number == std::trunc(number)) {
    return OfWhole(static_cast<int64_t>(number), exponent);
  }
  // Most numbers come from short decimals, about which there is no doubt.
  const std::optional<Decimal> shortest = Decimal::OfDouble(number);
  if (exponent < 63 && shortest->significant_digits() <= 14) return shortest;
  return OfFraction(number, exponent);
}

}  // namespace hbulk::phoenix
