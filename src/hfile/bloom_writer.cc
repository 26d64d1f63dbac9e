#include "hfile/bloom_writer.h"

#include "hfile/format.h"

namespace hbulk::hfile {
namespace {

// HBase's defaults: 128 KiB chunks and 1% false positives, which takes 9.6 bits a key.
constexpr size_t kChunkSize = 128 * kKiB;
constexpr size_t kMinChunkSize = 8;
constexpr uint32_t kProbes = 7;

uint64_t CapacityOf(uint64_t bytes) { return bytes * 80 / 96; }

}  // namespace

Status BloomWriter::Add(std::string_view first_key, std::span<const BloomHash> hashes,
                        BlockOutput& output) {
  if (keys_ > 0 && keys_ + hashes.size() > CapacityOf(bits_.size())) TRY(WriteChunk(output));
  if (keys_ == 0) {
    size_t size = kChunkSize;
    while (CapacityOf(size) < hashes.size()) size *= 2;
    bits_.assign(size, 0);
    first_key_ = first_key;
  }
  uint8_t* const bits = bits_.data();
  const auto mask = static_cast<uint32_t>(bits_.size() * 8 - 1);
  for (const BloomHash hash : hashes) {
    for (uint32_t i = 0; i < kProbes; ++i) {
      const uint32_t bit = hash.Probe(i) & mask;
      bits[bit / 8] |= static_cast<uint8_t>(1U << (bit % 8));
    }
  }
  keys_ += hashes.size();
  return {};
}

Status BloomWriter::WriteChunk(BlockOutput& output) {
  size_t size = bits_.size();
  while (size > kMinChunkSize && CapacityOf(size / 2) >= keys_) {
    size /= 2;
    for (size_t i = 0; i < size; ++i) bits_[i] |= bits_[size + i];
  }
  const std::string_view chunk(reinterpret_cast<const char*>(bits_.data()), size);
  chunks_.Add(first_key_, TRY(output.Add(BlockType::kBloomChunk, chunk)));
  total_bytes_ += size;
  total_keys_ += std::exchange(keys_, 0);
  return {};
}

Status BloomWriter::WriteMeta(BloomType type, BlockOutput& output) const {
  Buffer raw;
  raw.AppendBig(kBloomVersion);
  raw.AppendBig(total_bytes_);
  raw.AppendBig(kProbes);
  raw.AppendBig(kMurmurHashType);
  raw.AppendBig(total_keys_);
  raw.AppendBig(CapacityOf(total_bytes_));
  raw.AppendBig(static_cast<uint32_t>(chunks_.entries().size()));
  const std::string_view comparator = type == BloomType::kRowCol ? kComparator : "";
  raw.AppendHadoopVarint(comparator.size());
  raw.Append(comparator);
  chunks_.AppendAsRoot(raw);
  TRY(output.Add(BlockType::kBloomMeta, raw.view()));
  return {};
}

}  // namespace hbulk::hfile
