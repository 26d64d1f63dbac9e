// The routines that work in SIMD lanes.
#pragma once

#include <span>

#include "base/padded_view.h"

namespace hbulk::expr {

inline constexpr size_t kMd5Size = 16;
inline constexpr size_t kMd5Group = 32;

// Hashes up to kMd5Group messages at once. `digests` has room for a whole group. The longest
// message sets the time for all, so this suits short ones.
void Md5Group(std::span<const PaddedView> messages, char* digests);

// Two digits for each byte. May overwrite kPadding bytes past them.
void StoreHex(char* out, PaddedView bytes, bool upper_case);

}  // namespace hbulk::expr
