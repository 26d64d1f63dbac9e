#include "job/layout_choice.h"

#include <algorithm>
#include <set>

#include "base/cell.h"
#include "base/escape.h"
#include "base/strings.h"
#include "job/schema.h"

namespace hbulk {
namespace {

// HBase's.
constexpr size_t kMinBlockSize = kKiB;
constexpr size_t kMaxBlockSize = 16 * kMiB;
constexpr int64_t kDefaultMaxFileSize = 10 * kGiB;

}  // namespace

Result<LayoutChoice> LayoutChoice::Make(const LayoutOptions& options, const Configuration& conf) {
  if (options.block_size != 0 &&
      (options.block_size < kMinBlockSize || options.block_size > kMaxBlockSize)) {
    return Fail(ErrorCode::kUsage, "--block-size must be from 1K to 16M, as in HBase");
  }
  if (!options.splits.empty() && options.regions > 0) {
    return Fail(ErrorCode::kUsage, "--splits and --regions both set the regions")
        .Advise("Keep one of the two.");
  }
  for (const std::string& split : options.splits) {
    if (split.empty() || split.size() > kMaxRowSize) {
      return Fail(ErrorCode::kUsage, "--splits holds {}, which cannot be a row key", Quoted(split));
    }
  }
  LayoutChoice choice(options, conf);
  TRY(choice.WithFlags({}));
  return choice;
}

std::string LayoutChoice::SoleFamily() const {
  const bool sole = model_ && model_->descriptor.families.size() == 1;
  return sole ? model_->descriptor.families[0].name : "";
}

Result<FamilySettings> LayoutChoice::WithFlags(FamilySettings family) const {
  if (!options_.compression.empty()) {
    family.compression = TRY(ParseCompression(options_.compression));
  }
  if (!options_.block_encoding.empty()) {
    family.encoding = TRY(ParseBlockEncoding(options_.block_encoding));
  }
  if (const auto parts = Split(options_.bloom, ':'); !parts.empty()) {
    family.bloom = TRY(ParseBloomType(parts[0]));
    family.bloom_prefix_size = parts.size() == 2 ? ParseInteger<uint16_t>(parts[1]).value_or(0) : 0;
    const bool prefix = family.bloom == BloomType::kRowPrefix;
    if (prefix ? family.bloom_prefix_size == 0 : parts.size() > 1) {
      return Fail(ErrorCode::kUsage, "unknown bloom filter {}", Quoted(options_.bloom))
          .Advise("The choices are none, row, rowcol and rowprefix:LENGTH.");
    }
  }
  if (options_.block_size != 0) family.block_size = static_cast<uint32_t>(options_.block_size);
  return family;
}

Result<hfile::Layout> LayoutChoice::LayoutOf(const std::string& family, bool tags) const {
  const FamilySettings settings =
      model_ ? *TRY(model_->descriptor.Family(family)) : FamilySettings{family};
  return hfile::Layout::Make(TRY(WithFlags(settings)), conf_, tags);
}

std::vector<std::string> LayoutChoice::Splits(const KeyDistribution& distribution) const {
  const bool follow =
      model_ && (keep_model_regions_ || (options_.regions == 0 && options_.splits.empty()));
  const size_t regions = follow ? model_->regions : options_.regions;
  if (follow && regions == 0) return model_->splits;
  if (regions > 0) {
    std::vector<std::string> splits = distribution.Quantiles(regions);
    for (std::string& split : splits) split.erase(0, sizeof(kDataTable));
    return splits;
  }
  const std::set<std::string> distinct(options_.splits.begin(), options_.splits.end());
  return {distinct.begin(), distinct.end()};
}

Result<uint64_t> LayoutChoice::MaxFileSize() const {
  if (options_.max_file_size > 0) return options_.max_file_size;
  if (model_ && model_->descriptor.max_file_size > 0) return model_->descriptor.max_file_size;
  return TRY(conf_.GetInteger("hbase.hregion.max.filesize", kDefaultMaxFileSize));
}

}  // namespace hbulk
