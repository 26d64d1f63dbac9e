#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "sort/fragment.h"

namespace hbulk {

// The keys from `start` up to, but not including, `stop`.
struct KeyRange {
  std::string start;
  std::optional<std::string> stop;

  bool empty() const { return stop && *stop <= start; }
  KeyRange Intersect(const KeyRange& other) const {
    return {std::max(start, other.start),
            !stop || (other.stop && other.stop < stop) ? other.stop : stop};
  }
  bool operator==(const KeyRange&) const = default;
};

// A key, and how many bytes of fragments lie from it to its run's next sample.
struct KeySample {
  std::string_view key;
  uint64_t bytes;
};

class RunCursor {
 public:
  virtual ~RunCursor() = default;

  // The next fragments; none at the end. Their bytes outlast one further call.
  virtual Result<std::span<const Fragment>> Next() = 0;
};

// Fragments in order, at least one, in memory or in a file. Thread-safe.
class Run {
 public:
  virtual ~Run() = default;

  virtual std::string_view first_key() const = 0;
  virtual std::string_view last_key() const = 0;
  virtual uint64_t bytes() const = 0;

  // About how many bytes a cursor reads in vain, on either side of its range.
  virtual uint64_t seek_cost() const = 0;

  virtual void AppendSamples(std::vector<KeySample>& samples) const = 0;

  // `range` must outlive the cursor.
  virtual Result<std::unique_ptr<RunCursor>> Open(const KeyRange& range) const = 0;
};

using Runs = std::vector<const Run*>;

}  // namespace hbulk
