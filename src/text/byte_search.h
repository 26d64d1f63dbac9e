// The tokenizer's SIMD kernels. Each is compiled for every instruction set, Highway's scalar one
// included, and the best is chosen at run time.
#pragma once

#include <array>
#include <cstdint>

#include "base/padded_view.h"

namespace hbulk {

// Stores `base` plus the position of each line-end byte and each of `bytes` in `text`, and returns
// their count. `positions` needs room for text.size() + kPadding.
size_t FindMarks(PaddedView text, std::array<char, 3> bytes, uint32_t base, uint32_t* positions);

// LF, CRLF and a lone CR each end one line.
size_t CountLineEnds(PaddedView text);

}  // namespace hbulk
