#include "hfile/bloom_reader.h"

#include <algorithm>

#include "base/byte_reader.h"
#include "hfile/bloom.h"

namespace hbulk::hfile {

std::optional<BloomMeta> BloomMeta::Parse(const Block& block, const FamilySettings& keying,
                                          std::optional<std::string_view> last_key) {
  // Far more than the lowest error rate needs. It bounds the work for a key.
  constexpr uint32_t kMaxProbes = 256;

  BloomMeta meta{.offset = block.handle.offset,
                 .keying = keying,
                 .last_key = std::optional<std::string>(last_key)};
  ByteReader in(block.raw);
  const auto version = in.Big<uint32_t>();
  in.Big<uint64_t>();  // Bytes.
  meta.probes = in.Big<uint32_t>();
  meta.hash_type = in.Big<uint32_t>();
  meta.keys = in.Big<uint64_t>();
  in.Big<uint64_t>();  // Capacity.
  const auto chunks = in.Big<uint32_t>();
  in.Bytes(in.HadoopVarint());  // Comparator.
  meta.chunks = IndexEntries::ParseRoot(in, chunks);

  const bool keys_parse = keying.bloom != BloomType::kRowCol ||
                          (meta.chunks.HasCellKeys() && CellKey::Parse(last_key.value_or("")));
  if (!in.ok() || version != kBloomVersion || meta.probes > kMaxProbes || !keys_parse) {
    return std::nullopt;
  }
  return meta;
}

BloomReader::BloomReader(const Source& source, const BloomMeta& meta)
    : meta_(meta), input_(source, 0) {}

bool BloomReader::Less(std::string_view a, std::string_view b) const {
  return meta_.keying.bloom == BloomType::kRowCol ? *CellKey::Parse(a) < *CellKey::Parse(b) : a < b;
}

Result<bool> BloomReader::MayContain(std::string_view row, std::string_view qualifier) {
  if (meta_.hash_type != kMurmurHashType) return true;
  const std::string_view key = BloomKey(meta_.keying, row, qualifier, scratch_);
  if (meta_.last_key && Less(*meta_.last_key, key)) return false;

  const auto& chunks = meta_.chunks.entries();
  const auto after = std::ranges::partition_point(
      chunks, [&](const IndexEntries::Entry& chunk) { return !Less(key, chunk.key); });
  if (after == chunks.begin()) return false;
  if (chunk_ != &after[-1]) {
    chunk_ = nullptr;
    bits_ = TRY(input_.Read(after[-1].block, BlockType::kBloomChunk)).raw;
    chunk_ = &after[-1];
  }
  if (bits_.empty()) return false;

  const BloomHash hash = BloomHash::Of(key);
  for (uint32_t i = 0; i < meta_.probes; ++i) {
    const size_t bit = hash.Probe(i) % (bits_.size() * 8);
    if ((bits_[bit / 8] >> (bit % 8) & 1) == 0) return false;
  }
  return true;
}

}  // namespace hbulk::hfile
