#include "phoenix/calendar.h"

namespace hbulk::phoenix {
namespace {

// Years here start in March, which puts the leap day last. std::chrono's end at 32767.
constexpr int64_t kFirstGregorianDay = -141'427;
constexpr int64_t kGregorianEpoch = 719'468;
constexpr int64_t kJulianEpoch = 719'470;
constexpr int64_t kDaysIn4Years = 1461;
constexpr int64_t kDaysIn400Years = 146'097;

int64_t DaysBefore(int64_t months_since_march) { return (153 * months_since_march + 2) / 5; }

}  // namespace

std::optional<int64_t> DaysOf(CivilDate date) {
  if (date.year == 0 || date.month < 1 || date.month > 12 || date.day < 1) return std::nullopt;
  const int64_t year = date.year + (date.year < 0 ? 1 : 0) - (date.month <= 2 ? 1 : 0);
  const int64_t julian =
      FloorDivide(kDaysIn4Years * year, 4) + DaysBefore((date.month + 9) % 12) + date.day - 1;
  int64_t days = julian - year / 100 + year / 400 - kGregorianEpoch;
  if (days < kFirstGregorianDay) days = julian - kJulianEpoch;
  const bool may_not_exist = date.day > 28 || date.year == 1582;
  if (may_not_exist && DateOf(days).day != date.day) return std::nullopt;
  return date.day <= 31 ? std::optional(days) : std::nullopt;
}

CivilDate DateOf(int64_t days) {
  int64_t julian = days + kJulianEpoch;
  if (days >= kFirstGregorianDay) {
    const int64_t centuries = (4 * (days + kGregorianEpoch) + 3) / kDaysIn400Years;
    julian = days + kGregorianEpoch + centuries - centuries / 4;
  }
  int64_t year = FloorDivide(4 * julian + 3, kDaysIn4Years);
  const int64_t day_of_year = julian - FloorDivide(kDaysIn4Years * year, 4);
  const int64_t months = (5 * day_of_year + 2) / 153;
  year += months >= 10 ? 1 : 0;
  return {year <= 0 ? year - 1 : year, (months + 2) % 12 + 1, day_of_year - DaysBefore(months) + 1};
}

}  // namespace hbulk::phoenix
