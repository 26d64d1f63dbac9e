#include "expr/arena.h"

#include <algorithm>
#include <utility>

namespace hbulk::expr {
namespace {

constexpr size_t kChunkSize = 64 * kKiB;

}  // namespace

void Arena::Reset(std::span<const Values> inputs, size_t rows) {
  chunks_.resize(std::min<size_t>(chunks_.size(), 1));
  held_ = chunks_.size() * kChunkSize;
  next_ = chunks_.empty() ? nullptr : chunks_[0].get();
  end_ = next_ + held_;
  limit_ = kMaxMadeSize;
  unmeasured_ = inputs;
  rows_ = rows;
}

bool Arena::Grow(size_t size) {
  // The first chunk is kept, so it is always of the usual size.
  if (chunks_.empty() && size > kChunkSize) Grow(0);
  const size_t capacity = std::max(size, kChunkSize);
  if (held_ + capacity > limit_) {
    for (const Values& input : std::exchange(unmeasured_, {})) {
      for (size_t row = 0; row < std::min(rows_, input.bytes.size()); ++row) {
        if (input.states[row] == State::kValue) limit_ += kGrowth * input.bytes[row].size();
      }
    }
    if (held_ + capacity > limit_) return false;
  }
  held_ += capacity;
  next_ = chunks_.emplace_back(std::make_unique_for_overwrite<char[]>(capacity + kPadding)).get();
  end_ = next_ + capacity;
  return true;
}

}  // namespace hbulk::expr
