#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "hfile/format.h"

namespace hbulk::hfile {

// Both ends are included.
struct TimeRange {
  int64_t min = 0;
  int64_t max = 0;
};

// The entries of a file info block. Each getter is empty if the value is missing or malformed.
class InfoMap {
 public:
  using Entries = std::map<std::string, std::string, std::less<>>;

  static std::optional<InfoMap> Parse(std::string_view raw);

  const Entries& entries() const { return entries_; }
  std::optional<std::string_view> Find(std::string_view key) const;

  template <std::integral T>
  std::optional<T> Integer(std::string_view key) const {
    const std::string_view value = Find(key).value_or("");
    return value.size() == sizeof(T) ? std::optional(LoadBig<T>(value.data())) : std::nullopt;
  }

  std::optional<bool> Flag(std::string_view key) const;
  std::optional<TimeRange> time_range() const;

 private:
  Entries entries_;
};

}  // namespace hbulk::hfile
