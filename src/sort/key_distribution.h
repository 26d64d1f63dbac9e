#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sort/run.h"

namespace hbulk {

// Where the bytes of sorted runs lie in the key space, from their samples. Views the runs.
class KeyDistribution {
 public:
  explicit KeyDistribution(const Runs& runs);

  // Keys that cut everything into `parts` of similar size; fewer if there are too few keys.
  std::vector<std::string> Quantiles(size_t parts) const;

  // Cuts `range` into consecutive ranges of about `bytes` each. One key is never cut.
  std::vector<KeyRange> Slice(const KeyRange& range, uint64_t bytes) const;

 private:
  // A short key after sample `index - 1`, and not after sample `index`.
  std::string KeyBefore(size_t index) const;

  std::vector<KeySample> samples_;  // Sorted and distinct.
};

}  // namespace hbulk
