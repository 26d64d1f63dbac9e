#include "phoenix/decimal.h"

#include <algorithm>
#include <charconv>

#include "base/strings.h"

namespace hbulk::phoenix {
namespace {

constexpr uint8_t kZero = 0x80;
constexpr int kExponentBias = 0xC1;
constexpr uint8_t kNegativeEnd = 102;
constexpr int kMaxPairs = 20;

// Phoenix lets larger ones wrap around. The next would start with a key's separator.
constexpr int kMinExponent = -64;
constexpr int kMaxExponent = 61;

bool IsNegative(std::string_view value) { return static_cast<uint8_t>(value[0]) < kZero; }

std::string_view PairsOf(std::string_view value) {
  const bool ended = IsNegative(value) && value.size() > 1 && value.back() == kNegativeEnd;
  return value.substr(1, value.size() - 1 - (ended ? 1 : 0));
}

unsigned PairOf(char byte, bool negative) { return negative ? 101 - byte : byte - 1; }

}  // namespace

void Decimal::TrimZeros() {
  while (count_ > 0 && digits_[count_ - 1] == 0) --count_;
  if (count_ > 0) return;
  point_ = 0;
  negative_ = false;
}

void Decimal::RoundUp() {
  while (count_ > 0 && digits_[count_ - 1] == 9) --count_;
  if (count_ == 0) {
    digits_[count_++] = 0;
    ++point_;
  }
  ++digits_[count_ - 1];
}

std::optional<Decimal> Decimal::Parse(std::string_view text) {
  Decimal number;
  number.negative_ = text.starts_with('-');
  size_t at = number.negative_ || text.starts_with('+') ? 1 : 0;
  int count = 0;
  int64_t point = 0;
  bool any_digit = false;
  bool in_fraction = false;
  for (; at < text.size(); ++at) {
    const auto digit = static_cast<uint8_t>(text[at] - '0');
    if (digit > 9) {
      if (text[at] != '.' || std::exchange(in_fraction, true)) break;
      continue;
    }
    any_digit = true;
    if (count == 0 && digit == 0) {
      point -= in_fraction ? 1 : 0;
      continue;
    }
    point += in_fraction ? 0 : 1;
    if (count <= kMaxDigits) number.digits_[count++] = digit;
  }
  if (!any_digit) return std::nullopt;
  if (at < text.size()) {
    if (text[at] != 'e' && text[at] != 'E') return std::nullopt;
    const auto exponent = ParseInteger<int32_t>(WithoutPlus(text.substr(at + 1)));
    if (!exponent) return std::nullopt;
    point += *exponent;
  }
  constexpr int64_t kFarOutOfRange = 1000;
  number.point_ = static_cast<int>(std::clamp(point, -kFarOutOfRange, kFarOutOfRange));
  number.count_ = std::min(count, kMaxDigits);
  if (count > kMaxDigits && number.digits_[kMaxDigits] >= 5) number.RoundUp();
  number.TrimZeros();
  return number;
}

Decimal Decimal::Of(Int128 unscaled, int scale) {
  char text[48];
  const auto small = static_cast<int64_t>(unscaled);
  const char* end = small == unscaled ? std::to_chars(text, std::end(text), small).ptr
                                      : std::to_chars(text, std::end(text), unscaled).ptr;
  Decimal number = *Parse({text, end});
  if (number.count_ > 0) number.point_ -= scale;
  return number;
}

std::optional<Decimal> Decimal::OfDouble(double number) {
  char text[32];
  return Parse(
      {text, std::to_chars(text, std::end(text), number, std::chars_format::scientific).ptr});
}

bool Decimal::IsValue(std::string_view bytes) {
  const std::string_view pairs = PairsOf(bytes);
  if (pairs.empty()) return bytes == "\x80";
  const bool negative = IsNegative(bytes);
  return pairs.size() <= kMaxPairs && PairOf(pairs[0], negative) != 0 &&
         std::ranges::all_of(pairs, [&](char byte) { return PairOf(byte, negative) < 100; });
}

Decimal Decimal::OfValue(std::string_view value) {
  Decimal number;
  number.negative_ = IsNegative(value);
  const int header = static_cast<uint8_t>(number.negative_ ? ~value[0] : value[0]);
  int point = 2 * (header - kExponentBias + 1);
  int count = 0;
  for (const char byte : PairsOf(value)) {
    const unsigned pair = PairOf(byte, number.negative_);
    if (count == 0 && pair < 10) {
      --point;
    } else {
      number.digits_[count++] = static_cast<uint8_t>(pair / 10);
    }
    number.digits_[count++] = static_cast<uint8_t>(pair % 10);
  }
  number.count_ = count;
  number.point_ = point;
  number.TrimZeros();
  return number;
}

Misfit Decimal::AppendValue(const Type& type, Buffer& out) const {
  int count = count_;
  if (type.scale) {
    if (point_ > *type.size - *type.scale) return "has too many digits before the point";
    if (!type.array) count = std::min(count, point_ + *type.scale);
    while (count > 0 && digits_[count - 1] == 0) --count;
  }
  if (count <= 0) {
    out.AppendBig(kZero);
    return nullptr;
  }
  const int exponent = (point_ - 1) >> 1;
  if (exponent < kMinExponent || exponent > kMaxExponent) return kOutOfRange;
  char* const start = out.Room(kMaxPairs + 2);
  char* end = start;
  *end++ = static_cast<char>((kExponentBias + exponent) ^ (negative_ ? 0xFF : 0));
  for (int i = -(point_ & 1); i < count; i += 2) {
    const int pair = (i < 0 ? 0 : 10 * digits_[i]) + (i + 1 < count ? digits_[i + 1] : 0);
    *end++ = static_cast<char>(negative_ ? 101 - pair : pair + 1);
  }
  if (negative_ && end - start <= kMaxPairs) *end++ = kNegativeEnd;
  out.Commit(end);
  return nullptr;
}

void Decimal::AppendText(int min_scale, Buffer& out) const {
  const int fraction = std::max(scale(), min_scale);
  char* end = out.Room(whole_digits() + fraction + 3);
  if (negative_) *end++ = '-';
  for (int i = std::min(point_ - 1, 0); i < point_ + fraction; ++i) {
    if (i == point_) *end++ = '.';
    *end++ = static_cast<char>('0' + (i >= 0 && i < count_ ? digits_[i] : 0));
  }
  out.Commit(end);
}

std::optional<Int128> Decimal::Unscaled(int scale) const {
  if (count_ == 0) return 0;
  const int length = point_ + scale;
  if (length < count_ || length > kMaxDigits) return std::nullopt;
  Int128 unscaled = 0;
  for (int i = 0; i < length; ++i) unscaled = unscaled * 10 + (i < count_ ? digits_[i] : 0);
  return negative_ ? -unscaled : unscaled;
}

}  // namespace hbulk::phoenix
