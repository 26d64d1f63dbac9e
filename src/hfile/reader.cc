#include "hfile/reader.h"

#include <algorithm>
#include <utility>

#include "base/delimited.h"
#include "base/escape.h"

namespace hbulk::hfile {
namespace {

// Holds the whole tail of most files.
constexpr size_t kFirstReadSize = 32 * kKiB;
constexpr size_t kMaxReadSize = 16 * kMiB;
constexpr uint32_t kMaxIndexLevels = 16;  // HBase's.

Failure Unsupported(const Source& source, std::string_view what) {
  return Fail(ErrorCode::kUnsupported, "{} {}, which hbulk cannot read", source.url, what);
}

}  // namespace

Result<Reader> Reader::Open(const Location& location, uint64_t size) {
  return Open({.file = TRY(location.fs->Open(location.path)),
               .url = Printable(location.Url()),
               .size = size,
               .good_read_size = std::min(location.fs->GoodReadSize(), kMaxReadSize)});
}

Result<Reader> Reader::Open(Source source) {
  Reader reader;
  reader.source_ = std::move(source);
  BlockInput input(reader.source_, kMaxReadSize);
  TRY(reader.ReadTrailer(input));
  TRY(reader.CheckSupported());
  reader.source_.compression = static_cast<Compression>(reader.trailer_.compression());
  TRY(reader.ReadTail(input));
  TRY(reader.CheckExtent());
  reader.opening_bytes_ = input.bytes_read();
  return reader;
}

void Reader::Meter(std::atomic<uint64_t>& meter) {
  meter += opening_bytes_;
  source_.meter = &meter;
}

Status Reader::ReadTrailer(BlockInput& input) {
  const size_t tail_size = std::min(source_.size, kFirstReadSize);
  const std::string_view tail = TRY(input.Bytes(source_.size - tail_size, tail_size));
  if (tail.size() >= sizeof(version_)) version_ = LoadBig<uint32_t>(tail.end() - sizeof(version_));
  const size_t size = major_version() == 2 ? kVersion2TrailerSize : kTrailerSize;
  if (tail.size() < size || !tail.substr(tail.size() - size).starts_with(kTrailerMagic)) {
    return source_.Corrupt(source_.size, "the file ends without an HFile's trailer")
        .Advise("It is cut short, still being written, or not an HFile.");
  }
  trailer_offset_ = source_.size - size;
  if (major_version() != kMajorVersion && (major_version() != 2 || minor_version() < 3)) {
    return Unsupported(source_,
                       fmt::format("has format version {}.{}", major_version(), minor_version()));
  }
  if (!ParseDelimited(tail.substr(tail.size() - size), kTrailerMagic, trailer_) ||
      trailer_.compression() > std::to_underlying(Compression::kBrotli) ||
      trailer_.index_levels() == 0 || trailer_.index_levels() > kMaxIndexLevels ||
      trailer_.root_index_offset() >= trailer_offset_) {
    return BadTrailer("the trailer is damaged");
  }
  return {};
}

Status Reader::CheckSupported() const {
  if (trailer_.has_encryption_key()) return Unsupported(source_, "has encrypted blocks");
  if (const auto codec = static_cast<Compression>(trailer_.compression()); !CanDecompress(codec)) {
    return Unsupported(source_, fmt::format("is compressed with {}", NameOf(codec)));
  }
  // All other comparators that HBase has had, and Hudi's, sort rows by their bytes.
  if (trailer_.comparator().contains("Meta")) {
    return Unsupported(source_, "is sorted in the order of hbase:meta");
  }
  return {};
}

Status Reader::ReadRoot(const Block& block) {
  ByteReader in(block.raw);
  root_ = IndexEntries::ParseRoot(in, trailer_.root_index_entries());
  if (trailer_.index_levels() > 1) middle_ = MiddleEntry::Parse(in);
  if (block.header.type != BlockType::kRootIndex || !in.ok() || !in.rest().empty() ||
      !root_.HasCellKeys()) {
    return source_.Corrupt(block.handle.offset,
                           "this is not the root index of {} entries that the trailer promises",
                           trailer_.root_index_entries());
  }
  return {};
}

Status Reader::ReadInfo(const Block& block) {
  std::optional<InfoMap> parsed = InfoMap::Parse(block.raw);
  if (block.header.type != BlockType::kFileInfo || !parsed) {
    return source_.Corrupt(block.handle.offset, "the file info is damaged");
  }
  info_ = *std::move(parsed);

  const std::string_view encoding_name = info_.Find(info::kEncoding).value_or("NONE");
  const Result<BlockEncoding> encoding = ParseBlockEncoding(encoding_name);
  if (!encoding) return Unsupported(source_, "has the block encoding " + Quoted(encoding_name));
  cell_format_ = {.encoding = *encoding,
                  .tags = info_.Find(info::kMaxTagsSize).has_value(),
                  .compressed_tags = info_.Flag(info::kTagsCompressed) == true,
                  .sequence_ids = info_.Integer<int32_t>(info::kKeyValueVersion) == 1};

  FamilySettings& family = layout_.family;
  if (!root_.entries().empty()) family.name = first_key().family;
  family.compression = source_.compression;
  family.encoding = *encoding;
  // A filter of a kind that we do not know is as good as none.
  family.bloom =
      ParseBloomType(info_.Find(info::kBloomType).value_or("")).value_or(BloomType::kNone);
  family.bloom_prefix_size = info_.Integer<uint32_t>(info::kBloomParameter).value_or(0);
  if (family.compression == Compression::kZstd) layout_.zstd = SniffZstdLayout(block.stored);
  layout_.tags = cell_format_.tags;
  return {};
}

// Root index, index of meta blocks, file info, then any bloom filters.
Status Reader::ReadTail(BlockInput& input) {
  Block block = TRY(input.Read(trailer_.root_index_offset()));
  TRY(ReadRoot(block));
  block = TRY(input.Read(block.handle.end()));
  if (block.header.type != BlockType::kRootIndex ||
      block.handle.end() != trailer_.file_info_offset()) {
    return BadTrailer("the file info is not at byte {}, where the trailer puts it",
                      trailer_.file_info_offset());
  }
  block = TRY(input.Read(block.handle.end()));
  TRY(ReadInfo(block));

  while (block.handle.end() != trailer_offset_) {
    block = TRY(input.Read(block.handle.end()));
    bool ok = true;
    if (block.header.type == BlockType::kDeleteBloomMeta) {
      delete_bloom_ = BloomMeta::Parse(block, {.bloom = BloomType::kRow}, std::nullopt);
      ok = delete_bloom_.has_value();
    } else if (block.header.type == BlockType::kBloomMeta &&
               layout_.family.bloom != BloomType::kNone) {
      bloom_ = BloomMeta::Parse(block, layout_.family, info_.Find(info::kLastBloomKey));
      ok = bloom_.has_value();
    }
    if (!ok) return source_.Corrupt(block.handle.offset, "the bloom filter's index is damaged");
  }
  return {};
}

// The trailer has no checksum, so hold it against the blocks that do.
Status Reader::CheckExtent() const {
  if ((cells() == 0) != root_.entries().empty()) {
    return BadTrailer("the trailer counts {} cells, but the root index has {} entries", cells(),
                      root_.entries().size());
  }
  if (cells() == 0) return {};
  if (trailer_.first_data_block_offset() > trailer_.last_data_block_offset() ||
      trailer_.last_data_block_offset() >= trailer_.root_index_offset()) {
    return BadTrailer("the trailer puts data blocks where there can be none");
  }
  if (!CellKey::Parse(info_.Find(info::kLastKey).value_or(""))) {
    return source_.Corrupt(trailer_.file_info_offset(), "{} is missing or damaged", info::kLastKey);
  }
  return {};
}

Result<IndexEntries> Reader::ReadChild(BlockHandle block, uint32_t level, BlockInput& input) const {
  const BlockType type =
      level + 1 == trailer_.index_levels() ? BlockType::kLeafIndex : BlockType::kIntermediateIndex;
  std::optional<IndexEntries> node = IndexEntries::ParseNonRoot(TRY(input.Read(block, type)).raw);
  if (!node || !node->HasCellKeys()) {
    return source_.Corrupt(block.offset, "the index block is damaged");
  }
  return *std::move(node);
}

Status Reader::StartDecoding(const Block& block, CellDecoder& decoder) const {
  decoder.set_format(cell_format_);
  if (block.header.type != DataBlockType(cell_format_.encoding) || !decoder.Start(block.raw)) {
    return BadCells(block.handle.offset);
  }
  return {};
}

Status Reader::CheckCellCount(uint64_t found) const {
  if (found == cells()) return {};
  return BadTrailer("the trailer counts {} cells, but the data blocks hold {}", cells(), found);
}

Failure Reader::BadCells(uint64_t block_offset) const {
  return source_.Corrupt(block_offset, "the data block does not hold cells with block encoding {}",
                         NameOf(cell_format_.encoding));
}

}  // namespace hbulk::hfile
