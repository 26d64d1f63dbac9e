#include "base/checksum.h"

#include <isa-l/crc.h>

namespace hbulk {

uint32_t Checksum(ChecksumType type, std::string_view bytes) {
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  if (type == ChecksumType::kCrc32) return crc32_gzip_refl(0, data, bytes.size());
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~0U);
}

}  // namespace hbulk
