#include "phoenix/date_format.h"

#include <fmt/compile.h>

#include <cctype>
#include <stdexcept>

#include "base/escape.h"
#include "base/strings.h"
#include "phoenix/calendar.h"
#include "phoenix/decimal.h"

namespace hbulk::phoenix {
namespace {

constexpr int64_t kMillisPerDay = 86'400'000;
constexpr size_t kMaxDigits = 9;
constexpr std::string_view kNumericLetters = "yMdHhmsS";
constexpr std::string_view kMonths[] = {"January",   "February", "March",    "April",
                                        "May",       "June",     "July",     "August",
                                        "September", "October",  "November", "December"};

// Takes the parts of a date and time off the front of a text.
class Fields {
 public:
  explicit Fields(std::string_view text) : rest_(text) {}

  void ReadIso() {
    if (rest_.size() > 2 && rest_[2] == ':') return ReadIsoTime();
    date.year = Take('-') ? -Number(1, kMaxDigits) : (Take('+'), Number(4, kMaxDigits));
    // Without this, 20200601 would be a year.
    ok_ = ok_ && (date.year <= 9999 || rest_.starts_with('-'));
    if (Take('-')) date.month = Number(1, 2);
    if (Take('-')) date.day = Number(1, 2);
    if (Take(' ') || Take('T') || Take('t')) return ReadIsoTime();
    ReadOffset();
  }

  // `abuts` if a number follows with nothing between.
  void ReadStep(char letter, size_t count, bool abuts) {
    if (count == 0) {
      ok_ = Take(letter) && ok_;
    } else if (letter == 'M' && count > 2) {
      ReadMonthName();
    } else if (letter == 'a') {
      afternoon_ = TakeWord("PM");
      ok_ = ok_ && (afternoon_ || TakeWord("AM"));
    } else if (letter == 'Z' || letter == 'X') {
      ReadOffset();
      ok_ = ok_ && offset_seconds;
    } else {
      const size_t before = rest_.size();
      const int64_t number = abuts ? Number(count, count) : Number(1, kMaxDigits);
      SetField(letter, number, count <= 2 && before - rest_.size() == 2);
    }
  }

  void ReadOffset() {
    if (rest_.empty()) return;
    if (Take('Z') || Take('z') || TakeWord("GMT") || TakeWord("UTC")) offset_seconds = 0;
    const bool west = Take('-');
    if (!west && !Take('+')) return;
    const int64_t hours = Number(1, 2);
    const int64_t minutes = Take(':') || HasDigit(0) ? Number(2, 2) : 0;
    ok_ = ok_ && hours < 24 && minutes < 60;
    offset_seconds = (hours * 60 + minutes) * (west ? -60 : 60);
  }

  bool ok() const { return ok_ && rest_.empty() && hour_ < 24 && minute_ < 60 && second_ < 60; }
  int64_t SecondOfDay() const {
    return ((hour_ + (afternoon_ && hour_ < 12 ? 12 : 0)) * 60 + minute_) * 60 + second_;
  }

  CivilDate date;
  int64_t nanos = 0;
  std::optional<int64_t> offset_seconds;

 private:
  bool Take(char expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool TakeWord(std::string_view word) {
    if (!EqualIgnoringCase(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  bool HasDigit(size_t at) const {
    return at < rest_.size() && static_cast<unsigned>(rest_[at] - '0') < 10;
  }

  int64_t Number(size_t min_digits, size_t max_digits) {
    int64_t number = 0;
    size_t at = 0;
    for (; at < max_digits && HasDigit(at); ++at) number = number * 10 + (rest_[at] - '0');
    ok_ = ok_ && at >= min_digits;
    rest_.remove_prefix(at);
    return number;
  }

  void ReadIsoTime() {
    hour_ = Number(1, 2);
    if (Take(':')) minute_ = Number(1, 2);
    if (Take(':')) {
      second_ = Number(1, 2);
      if (Take('.') || Take(',')) {
        constexpr int64_t kScales[] = {0,      100'000'000, 10'000'000, 1'000'000, 100'000,
                                       10'000, 1000,        100,        10,        1};
        const size_t before = rest_.size();
        nanos = Number(1, kMaxDigits);
        nanos *= kScales[before - rest_.size()];
      }
    }
    Take(' ');
    ReadOffset();
  }

  void ReadMonthName() {
    for (date.month = 1; date.month <= 12; ++date.month) {
      const std::string_view name = kMonths[date.month - 1];
      if (TakeWord(name) || TakeWord(name.substr(0, 3))) return;
    }
  }

  void SetField(char letter, int64_t number, bool two_digits) {
    if (letter == 'y') date.year = two_digits ? NearYear(number) : number;
    if (letter == 'M') date.month = number;
    if (letter == 'd') date.day = number;
    if (letter == 'H') hour_ = number;
    if (letter == 'h') hour_ = number == 12 ? 0 : number;
    if (letter == 'm') minute_ = number;
    if (letter == 's') second_ = number;
    if (letter == 'S') nanos = number * kNanosPerMilli;
    ok_ = ok_ && nanos < 1'000'000'000 && (letter != 'h' || number <= 12);
  }

  // As in Java: from 80 years ago to 20 years ahead.
  static int64_t NearYear(int64_t last_digits) {
    using namespace std::chrono;
    static const int64_t first =
        DateOf(floor<days>(system_clock::now()).time_since_epoch().count()).year - 80;
    return first + (last_digits + 100 - first % 100) % 100;
  }

  std::string_view rest_;
  int64_t hour_ = 0;
  int64_t minute_ = 0;
  int64_t second_ = 0;
  bool afternoon_ = false;
  bool ok_ = true;
};

char* StoreDigits(char* out, char before, int64_t number, int count) {
  *out++ = before;
  auto rest = static_cast<uint32_t>(number);
  for (int i = count - 1; i >= 0; --i, rest /= 10) out[i] = static_cast<char>('0' + rest % 10);
  return out + count;
}

}  // namespace

Result<DateFormat> DateFormat::Make(std::string_view pattern, std::string_view zone) {
  DateFormat format;
  TRY(format.SetPattern(pattern));
  TRY(format.SetZone(zone));
  return format;
}

Status DateFormat::SetPattern(std::string_view pattern) {
  bool quoted = false;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char letter = pattern[at];
    if (pattern.substr(at).starts_with("''")) {
      steps_.push_back({pattern[at++], 0});
    } else if (letter == '\'') {
      quoted = !quoted;
    } else if (quoted || std::isalpha(static_cast<uint8_t>(letter)) == 0) {
      steps_.push_back({letter, 0});
    } else if (at > 0 && pattern[at - 1] == letter && steps_.back().count < kMaxDigits) {
      ++steps_.back().count;
    } else if (kNumericLetters.contains(letter) || std::string_view("aZX").contains(letter)) {
      steps_.push_back({letter, 1});
    } else {
      return Fail(ErrorCode::kUsage, "the date format {} has the letter {}", Quoted(pattern),
                  letter)
          .Advise(
              "Use y, M, d, H, h, m, s, S, a, Z and X, and put other letters in single quotes.");
    }
  }
  if (!quoted) return {};
  return Fail(ErrorCode::kUsage, "the date format {} has an open quote", Quoted(pattern));
}

Status DateFormat::SetZone(std::string_view zone) {
  Fields fields(zone);
  fields.ReadOffset();
  if (fields.ok()) {
    offset_seconds_ = fields.offset_seconds.value_or(0);
    return {};
  }
  try {
    zone_ = std::chrono::locate_zone(zone);
    return {};
  } catch (const std::runtime_error&) {
    return Fail(ErrorCode::kUsage, "there is no time zone {}", Quoted(zone))
        .Advise("Give a name such as Europe/Paris, or an offset such as +02:00.");
  }
}

Misfit DateFormat::Parse(std::string_view text, Instant& instant) const {
  Fields fields(text);
  if (steps_.empty()) fields.ReadIso();
  for (size_t i = 0; i < steps_.size(); ++i) {
    const Step next = i + 1 < steps_.size() ? steps_[i + 1] : Step{};
    const bool abuts = next.count > 0 && kNumericLetters.contains(next.letter) &&
                       (next.letter != 'M' || next.count <= 2);
    fields.ReadStep(steps_[i].letter, steps_[i].count, abuts);
  }
  if (!fields.ok()) {
    return steps_.empty() ? "is not a time such as 2020-06-01 10:00:03.250"
                          : "does not match the date format";
  }
  const std::optional<int64_t> days = DaysOf(fields.date);
  if (!days) return "is a day that the calendar does not have";
  const int64_t local = *days * 86'400 + fields.SecondOfDay();
  int64_t offset = fields.offset_seconds.value_or(offset_seconds_);
  if (zone_ != nullptr && !fields.offset_seconds) {
    if (std::abs(fields.date.year) > 9999) return kOutOfRange;
    const auto info = zone_->get_info(std::chrono::local_seconds(std::chrono::seconds(local)));
    if (info.result == std::chrono::local_info::nonexistent) {
      return "is a time that the clocks skipped";
    }
    offset = info.first.offset.count();
  }
  const Int128 millis = Int128{local - offset} * 1000 + fields.nanos / kNanosPerMilli;
  instant = {static_cast<int64_t>(millis), static_cast<int32_t>(fields.nanos % kNanosPerMilli)};
  return instant.millis == millis ? nullptr : kOutOfRange;
}

void AppendInstantText(Instant instant, Buffer& out) {
  const CivilDate date = DateOf(FloorDivide(instant.millis, kMillisPerDay));
  const int64_t millis = (instant.millis % kMillisPerDay + kMillisPerDay) % kMillisPerDay;
  char* end = out.Room(40);
  if (date.year < 0) *end++ = '-';
  if (date.year >= 1000 && date.year <= 9999) {
    end = StoreDigits(end, static_cast<char>('0' + date.year / 1000), date.year, 3);
  } else {
    end = fmt::format_to(end, FMT_COMPILE("{:04}"), std::abs(date.year));
  }
  end = StoreDigits(end, '-', date.month, 2);
  end = StoreDigits(end, '-', date.day, 2);
  end = StoreDigits(end, ' ', millis / 3'600'000, 2);
  end = StoreDigits(end, ':', millis / 60'000 % 60, 2);
  end = StoreDigits(end, ':', millis / 1000 % 60, 2);
  out.Commit(instant.nanos == 0
                 ? StoreDigits(end, '.', millis, 3)
                 : StoreDigits(end, '.', millis % 1000 * kNanosPerMilli + instant.nanos, 9));
}

}  // namespace hbulk::phoenix
