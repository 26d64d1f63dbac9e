#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "base/bytes.h"
#include "expr/values.h"

namespace hbulk::expr {

// The bytes that a batch may make: this, and kGrowth times those of its inputs.
inline constexpr size_t kMaxMadeSize = 16 * kMiB;
inline constexpr size_t kGrowth = 8;

// Holds the strings that one batch makes.
class Arena {
 public:
  // Frees them all. The inputs are measured only if the batch needs much.
  void Reset(std::span<const Values> inputs, size_t rows);

  // Null if that would pass the limit. kPadding bytes after the result may be overwritten.
  char* Allocate(size_t size) {
    if (size >= static_cast<size_t>(end_ - next_) && !Grow(size)) [[unlikely]] {
      return nullptr;
    }
    next_ += size;
    return next_ - size;
  }

  // Keeps what follows clear of the padding of what went before, so one can be copied to the other.
  void LeaveGap() { next_ += std::min<size_t>(kPadding, end_ - next_); }

 private:
  bool Grow(size_t size);

  std::vector<std::unique_ptr<char[]>> chunks_;
  char* next_ = nullptr;
  char* end_ = nullptr;
  size_t held_ = 0;
  size_t limit_ = kMaxMadeSize;
  std::span<const Values> unmeasured_;
  size_t rows_ = 0;
};

}  // namespace hbulk::expr
