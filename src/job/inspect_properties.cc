#include "job/inspect_properties.h"

#include <algorithm>

#include "base/escape.h"

namespace hbulk {
namespace {

namespace info = hfile::info;
using Property = InspectedFile::Property;

constexpr std::string_view kIntegerKeys[] = {
    info::kAverageKeySize,       info::kAverageValueSize, info::kBloomParameter,
    info::kBulkLoadTime,         info::kCreateTime,       info::kDeleteFamilyCount,
    info::kEarliestPut,          info::kKeyValueVersion,  info::kMaxTagsSize,
    "MAX_MEMSTORE_TS_KEY",       "MAX_SEQ_ID_KEY",        "MOB_CELLS_COUNT",
    "hfile.LEN_OF_BIGGEST_CELL",
};
constexpr std::string_view kFlagKeys[] = {
    info::kExcludeFromMinorCompaction,
    info::kMajorCompaction,
    info::kTagsCompressed,
    "HISTORICAL",
    "SKIP_RESET_SEQ_ID",
};
constexpr std::string_view kCellKeyKeys[] = {info::kLastKey, "hfile.KEY_OF_BIGGEST_CELL"};

Property Number(std::string name, uint64_t value) {
  return {std::move(name), static_cast<int64_t>(value)};
}

Property Text(std::string name, std::string_view bytes) {
  return {std::move(name), ToBinary(bytes)};
}

// A value that is not what its key suggests is shown as bytes.
Property DescribeInfo(const hfile::Reader& reader, std::string_view key, std::string_view value) {
  const hfile::InfoMap& values = reader.info();
  const std::string name = ToBinary(key);
  if (std::ranges::contains(kIntegerKeys, key)) {
    if (const auto number = values.Integer<int32_t>(key)) return {name, int64_t{*number}};
    if (const auto number = values.Integer<int64_t>(key)) return {name, *number};
  }
  if (const auto flag = values.Flag(key); flag && std::ranges::contains(kFlagKeys, key)) {
    return {name, *flag};
  }
  if (std::ranges::contains(kCellKeyKeys, key) ||
      (key == info::kLastBloomKey && reader.layout().family.bloom == BloomType::kRowCol)) {
    if (const auto cell_key = CellKey::Parse(value)) return {name, cell_key->ToString()};
  }
  if (key == info::kTimeRange) {
    if (const auto range = values.time_range()) {
      return {name, fmt::format("{} to {}", range->min, range->max)};
    }
  }
  return Text(name, value);
}

std::vector<Property> DescribeLayout(const hfile::Reader& reader) {
  const hfile::Layout& layout = reader.layout();
  const hfile::CellFormat& format = reader.cell_format();
  std::vector<Property> properties = {Text("compression", NameOf(layout.family.compression))};
  if (layout.family.compression == Compression::kZstd) {
    const bool bare = layout.zstd == hfile::ZstdLayout::kBareFrames;
    properties.push_back(Text("zstd_layout", bare ? "bare frames" : "block stream"));
  }
  properties.push_back(Text("block_encoding", NameOf(format.encoding)));
  properties.push_back(Text("bloom", NameOf(layout.family.bloom)));
  if (const auto& bloom = reader.bloom()) {
    properties.push_back(Number("bloom_keys", bloom->keys));
    properties.push_back(Number("bloom_chunks", bloom->chunks.entries().size()));
  }
  properties.emplace_back("tags", format.tags);
  properties.emplace_back("sequence_ids", format.sequence_ids);
  return properties;
}

std::vector<Property> DescribeTrailer(const hfile::Reader& reader) {
  const hfile::Trailer& trailer = reader.trailer();
  return {
      Text("version", fmt::format("{}.{}", reader.major_version(), reader.minor_version())),
      Text("comparator", trailer.comparator()),
      Number("first_data_block_offset", trailer.first_data_block_offset()),
      Number("last_data_block_offset", trailer.last_data_block_offset()),
      Number("root_index_offset", trailer.root_index_offset()),
      Number("file_info_offset", trailer.file_info_offset()),
      Number("index_levels", trailer.index_levels()),
      Number("root_index_entries", trailer.root_index_entries()),
      Number("meta_index_entries", trailer.meta_index_entries()),
      Number("uncompressed_index_size", trailer.raw_index_size()),
      Number("uncompressed_size", trailer.raw_file_size()),
  };
}

}  // namespace

void Describe(const hfile::Reader& reader, InspectedFile& file) {
  file.opened = true;
  file.cells = reader.cells();
  if (reader.cells() > 0) {
    file.family = ToBinary(reader.first_key().family);
    file.first_key = reader.first_key().ToString();
    file.last_key = reader.last_key().ToString();
  }
  file.layout = DescribeLayout(reader);
  file.trailer = DescribeTrailer(reader);
  for (const auto& [key, value] : reader.info().entries()) {
    file.file_info.push_back(DescribeInfo(reader, key, value));
  }
}

}  // namespace hbulk
