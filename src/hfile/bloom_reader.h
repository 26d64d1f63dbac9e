// The format is in bloom_writer.h.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/table.h"
#include "hfile/block_input.h"
#include "hfile/index_entries.h"

namespace hbulk::hfile {

// The block that describes a bloom filter, with what the file info adds.
struct BloomMeta {
  uint64_t offset = 0;
  FamilySettings keying;                // Only `bloom` and `bloom_prefix_size` count.
  std::optional<std::string> last_key;  // HBase takes later keys for absent.
  uint32_t probes = 0;
  uint32_t hash_type = 0;
  uint64_t keys = 0;
  IndexEntries chunks;

  static std::optional<BloomMeta> Parse(const Block& block, const FamilySettings& keying,
                                        std::optional<std::string_view> last_key);
};

// Answers as HBase does on a Get. Keeps one chunk, so ask in key order. Not thread-safe.
class BloomReader {
 public:
  // Both must outlive this object.
  BloomReader(const Source& source, const BloomMeta& meta);

  // Always true for a filter that uses another hash than HBase's default.
  Result<bool> MayContain(std::string_view row, std::string_view qualifier);

 private:
  bool Less(std::string_view a, std::string_view b) const;

  const BloomMeta& meta_;
  BlockInput input_;
  const IndexEntries::Entry* chunk_ = nullptr;
  std::string_view bits_;
  Buffer scratch_;
};

}  // namespace hbulk::hfile
