#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "base/table.h"
#include "hfile/layout.h"

struct libdeflate_decompressor;
struct ZSTD_DCtx_s;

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
  struct Free {
    void operator()(libdeflate_decompressor* state) const;
    void operator()(ZSTD_DCtx_s* state) const;
  };

  // Returns how much of `out`, which is padded too, it filled.
  std::optional<size_t> Chunk(Compression compression, PaddedView chunk, std::span<char> out);
  bool BlockStream(Compression compression, PaddedView stored, std::span<char> out);

  Buffer raw_;
  std::unique_ptr<libdeflate_decompressor, Free> gzip_;
  std::unique_ptr<ZSTD_DCtx_s, Free> zstd_;
};

}  // namespace hbulk::hfile
