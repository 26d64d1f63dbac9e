// Every part of an HFile but its trailer is a block:
//
//   8-byte magic
//   u32 size after the header, checksums included
//   u32 size of the payload once decompressed
//   i64 offset of the previous block of this type, or -1
//   u8  checksum type | u32 bytes per checksum
//   u32 size of header and payload
//   payload, compressed
//   one u32 checksum for each stretch of header and payload
#pragma once

#include <cstdint>
#include <string_view>

#include "base/checksum.h"
#include "base/status.h"
#include "base/table.h"

namespace hbulk::hfile {

enum class BlockType : uint8_t {
  kData,
  kEncodedData,
  kLeafIndex,
  kIntermediateIndex,
  kRootIndex,
  kBloomChunk,
  kBloomMeta,
  kDeleteBloomMeta,
  kMeta,
  kFileInfo,
};
inline constexpr size_t kBlockTypeCount = 10;
inline constexpr size_t kBlockHeaderSize = 33;

std::string_view MagicOf(BlockType type);

inline bool IsData(BlockType type) {
  return type == BlockType::kData || type == BlockType::kEncodedData;
}

inline BlockType DataBlockType(BlockEncoding encoding) {
  return encoding == BlockEncoding::kNone ? BlockType::kData : BlockType::kEncodedData;
}

struct BlockHandle {
  uint64_t offset = 0;
  uint32_t size = 0;  // Header and checksums included.

  uint64_t end() const { return offset + size; }
  bool operator==(const BlockHandle&) const = default;
};

// Its errors say what is wrong, but not where.
struct BlockHeader {
  BlockType type;
  uint32_t size;  // Of the whole block.
  uint32_t raw_size;
  int64_t previous_offset;
  ChecksumType checksum_type;
  uint32_t bytes_per_checksum;
  uint32_t checked_size;  // Of header and payload.

  // Takes kBlockHeaderSize bytes. Fails unless the sizes agree with each other.
  static Result<BlockHeader> Parse(std::string_view bytes);

  // Takes the whole block, and compares its checksums.
  Status Verify(std::string_view block) const;
};

// The size of a block that we write around a compressed payload.
size_t SealedBlockSize(size_t payload_size);

// Writes header and checksums around the payload at `block + kBlockHeaderSize`.
void SealBlock(char* block, BlockType type, size_t payload_size, size_t raw_size,
               int64_t previous_offset);

}  // namespace hbulk::hfile
