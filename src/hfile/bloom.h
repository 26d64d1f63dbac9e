// What a bloom filter's writer and reader must agree on: its keys, hashes and bits.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "base/cell.h"
#include "base/table.h"

namespace hbulk::hfile {

inline constexpr uint32_t kBloomVersion = 3;
inline constexpr uint32_t kMurmurHashType = 1;

// The bytes that stand for a cell. The result views `row` or `scratch`.
inline std::string_view BloomKey(const FamilySettings& family, std::string_view row,
                                 std::string_view qualifier, Buffer& scratch) {
  if (family.bloom == BloomType::kRow) return row;
  if (family.bloom == BloomType::kRowPrefix) return row.substr(0, family.bloom_prefix_size);
  scratch.Clear();
  CellKey{.row = row, .qualifier = qualifier}.AppendTo(scratch);
  return scratch.view();
}

// MurmurHash2, except that HBase sign-extends the last one to three bytes.
inline uint32_t MurmurHash(std::string_view key, uint32_t seed) {
  constexpr uint32_t kMultiplier = 0x5bd1e995;
  uint32_t hash = seed ^ static_cast<uint32_t>(key.size());
  for (; key.size() >= sizeof(uint32_t); key.remove_prefix(sizeof(uint32_t))) {
    const uint32_t word = LoadLittle<uint32_t>(key.data()) * kMultiplier;
    hash = (hash * kMultiplier) ^ ((word ^ (word >> 24)) * kMultiplier);
  }
  if (!key.empty()) {
    for (size_t i = 0; i < key.size(); ++i) {
      hash ^= static_cast<uint32_t>(int32_t{LoadLittle<int8_t>(&key[i])}) << (8 * i);
    }
    hash *= kMultiplier;
  }
  hash = (hash ^ (hash >> 13)) * kMultiplier;
  return hash ^ (hash >> 15);
}

struct BloomHash {
  uint32_t start;
  uint32_t step;

  static BloomHash Of(std::string_view key) {
    const uint32_t start = MurmurHash(key, 0);
    return {start, MurmurHash(key, start)};
  }

  // The key's `i`th bit is this modulo the chunk's bit count, counted from each byte's low end.
  // HBase takes abs(hash % bits) on signed values, which is the same.
  uint32_t Probe(uint32_t i) const {
    const uint32_t hash = start + i * step;
    return static_cast<int32_t>(hash) < 0 ? -hash : hash;
  }
};

}  // namespace hbulk::hfile
