#pragma once

#include <cstdint>
#include <string_view>

namespace hbulk {

// The values are those that HBase and HDFS store.
enum class ChecksumType : uint8_t { kNone, kCrc32, kCrc32c };

// Needs a type other than kNone, and under 2 GiB.
uint32_t Checksum(ChecksumType type, std::string_view bytes);

}  // namespace hbulk
