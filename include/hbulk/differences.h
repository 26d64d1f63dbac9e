#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hbulk {

// How the cells of A and B compare.
struct Differences {
  struct Counts {
    uint64_t same = 0;
    uint64_t changed = 0;  // In both, but not alike.
    uint64_t only_in_a = 0;
    uint64_t only_in_b = 0;
  };

  // A cell as each side has it, as a line of the cells format. A long value is cut short.
  struct Example {
    std::optional<std::string> a;
    std::optional<std::string> b;
  };

  Counts rows;
  Counts cells;
  std::vector<Example> examples;  // The first few, in key order.

  uint64_t differing_cells() const { return cells.changed + cells.only_in_a + cells.only_in_b; }
};

}  // namespace hbulk
