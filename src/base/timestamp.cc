#include "base/timestamp.h"

#include <algorithm>
#include <chrono>

#include "base/cell.h"
#include "base/strings.h"

namespace hbulk {
namespace {

// std::chrono::parse needs a stream and one try for each spelling, too slow for every record.
class IsoParser {
 public:
  explicit IsoParser(std::string_view text) : rest_(text) {}

  std::optional<int64_t> Parse() {
    using namespace std::chrono;
    const year the_year(Number(4, 9999));
    const month the_month(NumberAfter("-", 12));
    const year_month_day date(the_year, the_month, day(NumberAfter("-", 31)));
    milliseconds time = sys_days(date).time_since_epoch();
    if (Take("Tt ")) {
      time += hours(Number(2, 23));
      time += minutes(NumberAfter(":", 59));
      if (Take(":")) {
        time += seconds(Number(2, 59));
        if (Take(".,")) time += milliseconds(Fraction());
      }
      time -= ZoneOffset();
    }
    return ok_ && rest_.empty() && date.ok() ? std::optional(time.count()) : std::nullopt;
  }

 private:
  bool Take(std::string_view any_of) {
    if (rest_.empty() || !any_of.contains(rest_[0])) return false;
    rest_.remove_prefix(1);
    return true;
  }

  int Number(size_t digits, unsigned max) {
    const auto value = ParseInteger<unsigned>(rest_.substr(0, digits));
    ok_ = ok_ && value && *value <= max && rest_.size() >= digits;
    if (!ok_) return 1;
    rest_.remove_prefix(digits);
    return static_cast<int>(*value);
  }

  int NumberAfter(std::string_view separator, unsigned max) {
    ok_ = ok_ && Take(separator);
    return Number(2, max);
  }

  int Fraction() {
    const size_t digits = std::min(rest_.find_first_not_of("0123456789"), rest_.size());
    ok_ = ok_ && digits > 0;
    int millis = 0;
    for (size_t i = 0; i < 3; ++i) millis = millis * 10 + (i < digits ? rest_[i] - '0' : 0);
    rest_.remove_prefix(digits);
    return millis;
  }

  std::chrono::minutes ZoneOffset() {
    const int sign = rest_.starts_with('-') ? -1 : 1;
    if (Take("Zz") || !Take("+-")) return {};
    int offset = 60 * Number(2, 18);
    if (Take(":") || !rest_.empty()) offset += Number(2, 59);
    return std::chrono::minutes(sign * offset);
  }

  std::string_view rest_;
  bool ok_ = true;
};

}  // namespace

std::optional<int64_t> ParseTimestamp(std::string_view text) {
  std::optional<int64_t> millis = ParseInteger<int64_t>(text.substr(text.starts_with('+') ? 1 : 0));
  if (!millis) millis = IsoParser(text).Parse();
  return millis >= 0 && millis < kLatestTimestamp ? millis : std::nullopt;
}

}  // namespace hbulk
