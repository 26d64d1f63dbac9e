#include "hfile/block.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/byte_reader.h"
#include "base/escape.h"

namespace hbulk::hfile {
namespace {

constexpr size_t kBytesPerChecksum = 16 * kKiB;

constexpr std::array<std::string_view, kBlockTypeCount> kMagics = {
    "DATABLK*", "DATABLKE", "IDXLEAF2", "IDXINTE2", "IDXROOT2",
    "BLMFBLK2", "BLMFMET2", "DFBLMET2", "METABLKc", "FILEINF2",
};

size_t SizeWithChecksums(size_t checked_size, size_t bytes_per_checksum) {
  const size_t checksums = (checked_size + bytes_per_checksum - 1) / bytes_per_checksum;
  return checked_size + checksums * sizeof(uint32_t);
}

}  // namespace

std::string_view MagicOf(BlockType type) { return kMagics[std::to_underlying(type)]; }

Result<BlockHeader> BlockHeader::Parse(std::string_view bytes) {
  ByteReader in(bytes);
  const std::string_view magic = in.Bytes(kMagics[0].size());
  const auto known = std::ranges::find(kMagics, magic);
  if (known == kMagics.end()) {
    return Fail(ErrorCode::kCorrupt, "{} does not start a block", Quoted(magic));
  }
  const BlockHeader header{.type = static_cast<BlockType>(known - kMagics.begin()),
                           .size = in.Big<uint32_t>() + uint32_t{kBlockHeaderSize},
                           .raw_size = in.Big<uint32_t>(),
                           .previous_offset = in.Big<int64_t>(),
                           .checksum_type = ChecksumType{in.Big<uint8_t>()},
                           .bytes_per_checksum = in.Big<uint32_t>(),
                           .checked_size = in.Big<uint32_t>()};
  // HBase holds sizes in Java's ints, and leaves room for checksums even when it has none.
  if (header.size > INT32_MAX || header.raw_size > INT32_MAX ||
      header.checked_size < kBlockHeaderSize || header.checksum_type > ChecksumType::kCrc32c ||
      header.bytes_per_checksum == 0 ||
      header.size != SizeWithChecksums(header.checked_size, header.bytes_per_checksum)) {
    return Fail(ErrorCode::kCorrupt, "the block's header is damaged");
  }
  return header;
}

Status BlockHeader::Verify(std::string_view block) const {
  if (checksum_type == ChecksumType::kNone) return {};
  const std::string_view checked = block.substr(0, checked_size);
  ByteReader expected(block.substr(checked_size));
  for (size_t at = 0; at < checked.size(); at += bytes_per_checksum) {
    const std::string_view stretch = checked.substr(at, bytes_per_checksum);
    if (Checksum(checksum_type, stretch) != expected.Big<uint32_t>()) {
      return Fail(ErrorCode::kCorrupt, "bytes {} to {} of the block fail their checksum", at,
                  at + stretch.size() - 1);
    }
  }
  return {};
}

size_t SealedBlockSize(size_t payload_size) {
  return SizeWithChecksums(kBlockHeaderSize + payload_size, kBytesPerChecksum);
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
