#pragma once

#include <utility>

#include "fs/location.h"

namespace hbulk {

// A new directory that is removed, with all it holds, unless it is kept.
class ScopedDirectory {
 public:
  // Makes `parent`/`prefix`RANDOM, and `parent` if it is missing.
  static Result<ScopedDirectory> Make(const Location& parent, std::string_view prefix,
                                      Access access);

  ScopedDirectory(ScopedDirectory&& other) noexcept
      : location_(std::move(other.location_)), keep_(std::exchange(other.keep_, true)) {}
  ~ScopedDirectory();

  const Location& location() const { return location_; }
  void Keep() { keep_ = true; }

 private:
  explicit ScopedDirectory(Location location) : location_(std::move(location)) {}

  Location location_;
  bool keep_ = false;
};

}  // namespace hbulk
