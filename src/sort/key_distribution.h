#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sort/run.h"

namespace hbulk {

// Where some bytes lie in the key space, from samples. Views their keys.
class KeyDistribution {
 public:
  explicit KeyDistribution(std::vector<KeySample> samples);
  explicit KeyDistribution(const Runs& runs);

  uint64_t BytesIn(const KeyRange& range) const;

  // The one with the most bytes. There must be a sample.
  std::string_view HeaviestKey() const;

  // Keys that cut everything into `parts` of similar size; fewer if there are too few keys.
  std::vector<std::string> Quantiles(size_t parts) const;

  // Cuts `range` into consecutive ranges of about `bytes` each. One key is never cut.
  std::vector<KeyRange> Slice(const KeyRange& range, uint64_t bytes) const;

 private:
  // A short key after sample `index - 1`, and not after sample `index`.
  std::string KeyBefore(size_t index) const;

  std::span<const KeySample> SamplesIn(const KeyRange& range) const;

  std::vector<KeySample> samples_;  // Sorted and distinct.
};

}  // namespace hbulk
