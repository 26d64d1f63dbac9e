// Bytes as text that is safe to print, and back.
#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"

namespace hbulk {

inline constexpr size_t kEscapeSize = 4;

// As HBase's Bytes.toStringBinary: printable ASCII stays, the rest and backslash become \xNN.
void AppendBinary(Buffer& out, std::string_view bytes);
std::string ToBinary(std::string_view bytes);

// The same, quickly. `out` needs kEscapeSize bytes for each byte, and padding. Returns the end.
char* StoreBinary(char* out, PaddedView bytes);

// Decodes \xNN; all else stands for itself.
std::string FromBinary(std::string_view text);

// Keeps UTF-8 readable, and turns control characters and invalid bytes into \xNN.
std::string Printable(std::string_view bytes);

// Printable, and cut to a length that suits a message; and the same in double quotes.
std::string Excerpt(std::string_view bytes);
std::string Quoted(std::string_view bytes);

}  // namespace hbulk
