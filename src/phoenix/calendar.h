// Dates as Phoenix writes them: Julian before 15 October 1582, and with no year zero.
#pragma once

#include <cstdint>
#include <optional>

namespace hbulk::phoenix {

struct CivilDate {
  int64_t year = 1970;
  int64_t month = 1;
  int64_t day = 1;
};

// Days count from 1970-01-01. Empty if there was no such date.
std::optional<int64_t> DaysOf(CivilDate date);
CivilDate DateOf(int64_t days);

inline int64_t FloorDivide(int64_t number, int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

}  // namespace hbulk::phoenix
