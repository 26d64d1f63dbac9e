#pragma once

#include "base/status.h"
#include "base/table.h"
#include "conf/configuration.h"

namespace hbulk::hfile {

// ZSTD has two layouts under one name, and each codec reports the other's files as corrupt.
enum class ZstdLayout {
  kBareFrames,   // Hadoop's codec, the default.
  kBlockStream,  // HBase's own codecs.
};

// How to write a family's files.
struct Layout {
  FamilySettings family;
  ZstdLayout zstd = ZstdLayout::kBareFrames;
  bool tags = false;  // Whether any cell may carry tags; if so, every cell stores their size.

  // Refuses, by name, settings that hbulk cannot write.
  static Result<Layout> Make(FamilySettings family, const Configuration& conf, bool tags);
};

}  // namespace hbulk::hfile
