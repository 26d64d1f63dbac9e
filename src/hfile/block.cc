#include "hfile/block.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/bytes.h"

namespace hbulk::hfile {
namespace {

constexpr size_t kBytesPerChecksum = 16 * kKiB;

constexpr std::array<std::string_view, kBlockTypeCount> kMagics = {
    "DATABLK*", "DATABLKE", "IDXLEAF2", "IDXINTE2", "IDXROOT2",
    "BLMFBLK2", "BLMFMET2", "DFBLMET2", "METABLKc", "FILEINF2",
};

}  // namespace

std::string_view MagicOf(BlockType type) { return kMagics[std::to_underlying(type)]; }

uint32_t Checksum(ChecksumType type, std::string_view bytes) {
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  if (type == ChecksumType::kCrc32) return crc32_gzip_refl(0, data, bytes.size());
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~0U);
}

size_t SealedBlockSize(size_t payload_size) {
  const size_t checked_size = kBlockHeaderSize + payload_size;
  const size_t checksums = (checked_size + kBytesPerChecksum - 1) / kBytesPerChecksum;
  return checked_size + checksums * sizeof(uint32_t);
}

void SealBlock(char* block, BlockType type, size_t payload_size, size_t raw_size,
               int64_t previous_offset) {
  const std::string_view checked(block, kBlockHeaderSize + payload_size);
  char* out = std::ranges::copy(MagicOf(type), block).out;
  out = StoreBig(out, static_cast<uint32_t>(SealedBlockSize(payload_size) - kBlockHeaderSize));
  out = StoreBig(out, static_cast<uint32_t>(raw_size));
  out = StoreBig(out, previous_offset);
  out = StoreBig(out, std::to_underlying(ChecksumType::kCrc32c));
  out = StoreBig(out, static_cast<uint32_t>(kBytesPerChecksum));
  out = StoreBig(out, static_cast<uint32_t>(checked.size())) + payload_size;
  for (size_t at = 0; at < checked.size(); at += kBytesPerChecksum) {
    out = StoreBig(out, Checksum(ChecksumType::kCrc32c, checked.substr(at, kBytesPerChecksum)));
  }
}

}  // namespace hbulk::hfile
