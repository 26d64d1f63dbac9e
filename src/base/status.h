// Making and passing on errors:
//
//   if (bad) return Fail(ErrorCode::kUsage, "no column {}", Quoted(name)).Advise("Pass --key.");
//   const auto file = TRY(fs.Open(path));
#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <utility>

#include "hbulk/error.h"

// Yields a Result's value, or returns its error from the enclosing function.
#define TRY(...)                                             \
  ({                                                         \
    auto try_result = (__VA_ARGS__);                         \
    if (!try_result) [[unlikely]]                            \
      return std::unexpected(std::move(try_result).error()); \
    *std::move(try_result);                                  \
  })

namespace hbulk {

// An error on its way into a Result of any type.
class [[nodiscard]] Failure {
 public:
  explicit Failure(Error error) : error_(std::move(error)) {}

  template <typename... Args>
  Failure&& Advise(fmt::format_string<Args...> format, Args&&... args) && {
    error_.advice = fmt::format(format, std::forward<Args>(args)...);
    return std::move(*this);
  }

  // Puts "PLACE: " before the message.
  template <typename... Args>
  Failure&& At(fmt::format_string<Args...> format, Args&&... args) && {
    error_.message = fmt::format(format, std::forward<Args>(args)...) + ": " + error_.message;
    return std::move(*this);
  }

  template <typename T>
  operator Result<T>() && {
    return std::unexpected(std::move(error_));
  }

 private:
  Error error_;
};

template <typename... Args>
[[gnu::cold]] Failure Fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  return Failure({.code = code, .message = fmt::format(format, std::forward<Args>(args)...)});
}

// "cannot ACTION PATH: what errno says".
Failure FailWithErrno(std::string_view action, std::string_view path);

}  // namespace hbulk
