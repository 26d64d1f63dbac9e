#pragma once

#include <chrono>
#include <optional>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "phoenix/value.h"

namespace hbulk::phoenix {

// Reads instants. Thread-safe.
class DateFormat {
 public:
  // ISO 8601, in UTC unless the text says otherwise:
  //
  //   2020[-06[-01]][(T| )10[:00[:03[.123456789]]]][Z|+02|+02:00|+0200]
  //   10:00[:03[.123]]
  DateFormat() = default;

  // `pattern` is empty for ISO, or one for Java's SimpleDateFormat with the letters yMdHhmsSaZX.
  // `zone`, for text that names none, is empty, "UTC", "GMT+2", "-05:30" or "Europe/Paris".
  static Result<DateFormat> Make(std::string_view pattern, std::string_view zone);

  // Of a local time that came twice, the first. One that was skipped is refused.
  Misfit Parse(std::string_view text, Instant& instant) const;

 private:
  struct Step {
    char letter;
    size_t count;  // Zero for a character that stands for itself.
  };

  Status SetPattern(std::string_view pattern);
  Status SetZone(std::string_view zone);

  std::vector<Step> steps_;
  const std::chrono::time_zone* zone_ = nullptr;
  int64_t offset_seconds_ = 0;
};

// "2020-06-01 10:00:03.250" in UTC, with nine digits if there are nanoseconds.
void AppendInstantText(Instant instant, Buffer& out);

}  // namespace hbulk::phoenix
