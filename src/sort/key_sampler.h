#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "sort/run.h"

namespace hbulk {

// Samples the keys of any number of fragments, weighted by their bytes, in fixed memory.
class KeySampler {
 public:
  // With no room, it only counts bytes.
  explicit KeySampler(size_t max_footprint)
      : max_footprint_(max_footprint), due_(max_footprint > 0 ? 0 : UINT64_MAX) {}

  void Add(Fragment fragment) {
    bytes_ += fragment.size();
    if (bytes_ > due_) [[unlikely]] {
      Take(fragment.key());
    }
  }

  uint64_t bytes() const { return bytes_; }

  // They view this object.
  void AppendSamples(std::vector<KeySample>& samples) const;

 private:
  struct Sample {
    std::string key;
    uint64_t bytes;
  };

  void Take(std::string_view key);
  void Thin();

  size_t max_footprint_;
  uint64_t due_;
  uint64_t bytes_ = 0;
  uint64_t sampled_bytes_ = 0;
  uint64_t stride_ = kKiB;
  size_t footprint_ = 0;
  std::vector<Sample> samples_;

  // A fixed stride could fall in step with a pattern in the input.
  std::minstd_rand random_{max_footprint_};
};

}  // namespace hbulk
