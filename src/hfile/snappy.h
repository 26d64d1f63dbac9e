#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "base/padded_view.h"

namespace hbulk::hfile {

// Decompresses one raw Snappy block, and returns how much of `room` it filled. May overwrite
// kPadding bytes past that. Empty if the block is damaged or does not fit.
std::optional<size_t> DecompressSnappy(PaddedView block, std::span<char> room);

}  // namespace hbulk::hfile
