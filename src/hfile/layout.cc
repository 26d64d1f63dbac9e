#include "hfile/layout.h"

#include "base/cell.h"
#include "base/escape.h"
#include "hfile/compressor.h"

namespace hbulk::hfile {

Result<Layout> Layout::Make(FamilySettings family, const Configuration& conf, bool tags) {
  if (family.encrypted) {
    return Fail(ErrorCode::kUnsupported, "family {} is encrypted, and hbulk cannot encrypt files",
                Quoted(family.name));
  }
  if (family.bloom == BloomType::kRowPrefix &&
      (family.bloom_prefix_size == 0 || family.bloom_prefix_size > kMaxRowSize)) {
    return Fail(ErrorCode::kUsage, "the prefix bloom filter of family {} needs a length",
                Quoted(family.name))
        .Advise("Give it as in --bloom rowprefix:8.");
  }
  if (family.compression == Compression::kZstd) TRY(conf.CheckComplete());
  const bool hbase_codec =
      conf.Get("hbase.io.compress.zstd.codec").starts_with("org.apache.hadoop.hbase.");
  Layout layout{.family = std::move(family),
                .zstd = hbase_codec ? ZstdLayout::kBlockStream : ZstdLayout::kBareFrames,
                .tags = tags};
  if (!Compressor::Make(layout)) {
    return Fail(ErrorCode::kUnsupported, "hbulk cannot write {}, the compression of family {}",
                NameOf(layout.family.compression), Quoted(layout.family.name))
        .Advise("Pass --compression none, gz, snappy, lz4 or zstd. HBase reads any mix of codecs.");
  }
  return layout;
}

}  // namespace hbulk::hfile
