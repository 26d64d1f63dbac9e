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
#include <optional>
#include <span>
#include <string_view>

#include "base/status.h"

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

enum class ChecksumType : uint8_t { kNone, kCrc32, kCrc32c };

uint32_t Checksum(ChecksumType type, std::string_view bytes);

// The size of a block that we write around a compressed payload.
size_t SealedBlockSize(size_t payload_size);

// Writes header and checksums around the payload at `block + kBlockHeaderSize`.
void SealBlock(char* block, BlockType type, size_t payload_size, size_t raw_size,
               int64_t previous_offset);

}  // namespace hbulk::hfile
