#pragma once

#include <optional>
#include <string_view>

#include "base/buffer.h"
#include "base/table.h"
#include "hfile/layout.h"

namespace hbulk::hfile {

bool CanDecompress(Compression compression);

// The layout of a ZSTD payload that is not empty.
ZstdLayout SniffZstdLayout(std::string_view stored);

// Undoes Hadoop's codecs. Not thread-safe.
class Decompressor {
 public:
  // Empty unless `stored` holds exactly `raw_size` bytes. The result views `stored` or this
  // object, until the next call.
  std::optional<PaddedView> Decompress(Compression compression, PaddedView stored, size_t raw_size);

 private:
  Buffer raw_;
};

}  // namespace hbulk::hfile
