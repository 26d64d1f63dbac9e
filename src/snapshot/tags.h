#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/byte_reader.h"

namespace hbulk::snapshot {

enum class TagType : uint8_t {
  kVisibility = 2,
  kMobReference = 5,
  kMobTable = 6,
  kTextVisibility = 7,
  kTtl = 8,
};

// The value of the first tag of that type.
inline std::optional<std::string_view> FindTag(std::string_view tags, TagType type) {
  for (ByteReader in(tags); !in.rest().empty();) {
    ByteReader tag(in.Bytes(in.Big<uint16_t>()));
    if (TagType{tag.Big<uint8_t>()} == type) return tag.rest();
  }
  return std::nullopt;
}

}  // namespace hbulk::snapshot
