#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace hbulk::hfile {

// Decompresses one LZO1X stream, and returns how much of `out` it filled. Empty if the stream is
// damaged or does not fit. Our own, because liblzo2 is under the GPL.
std::optional<size_t> DecompressLzo(std::string_view stream, std::span<char> out);

}  // namespace hbulk::hfile
