#pragma once

#include <memory>
#include <string_view>

#include "base/buffer.h"
#include "hfile/layout.h"

namespace hbulk::hfile {

// Compresses block payloads as Hadoop's codecs frame them. Not thread-safe.
class Compressor {
 public:
  // Null if hbulk cannot write the layout's codec.
  static std::unique_ptr<Compressor> Make(const Layout& layout);

  virtual ~Compressor() = default;

  // Appends the compressed form of `raw`.
  virtual void Compress(std::string_view raw, Buffer& out) = 0;

  // Appends a block that holds `raw` and awaits SealBlock(). Returns the payload's size.
  size_t AppendUnsealedBlock(std::string_view raw, Buffer& out);
};

}  // namespace hbulk::hfile
