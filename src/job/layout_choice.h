#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/table.h"
#include "conf/configuration.h"
#include "hbulk/write.h"
#include "hfile/layout.h"
#include "sort/key_distribution.h"

namespace hbulk {

// A table whose settings and regions new files follow.
struct ModelTable {
  TableDescriptor descriptor;
  std::vector<std::string> splits;
  size_t regions = 0;  // If set, the splits do not suit the new rows: find this many regions.
};

// Settles the layout of new files: flags first, then the model table, then HBase's defaults.
class LayoutChoice {
 public:
  // Checks the flags. The references must outlive the result.
  static Result<LayoutChoice> Make(const LayoutOptions& options, const Configuration& conf);

  // Only the first model counts.
  void Follow(ModelTable model) {
    if (!model_) model_ = std::move(model);
  }

  // For files that go into the model itself, whose regions no flag can change.
  void KeepModelRegions() { keep_model_regions_ = true; }

  // Empty unless the model has exactly one family.
  std::string SoleFamily() const;

  Result<hfile::Layout> LayoutOf(const std::string& family, bool tags) const;
  std::vector<std::string> Splits(const KeyDistribution& distribution) const;
  Result<uint64_t> MaxFileSize() const;
  StoredSettings TableSettings() const {
    return model_ ? model_->descriptor.stored : StoredSettings();
  }

 private:
  LayoutChoice(const LayoutOptions& options, const Configuration& conf)
      : options_(options), conf_(conf) {}

  Result<FamilySettings> WithFlags(FamilySettings family) const;

  const LayoutOptions& options_;
  const Configuration& conf_;
  std::optional<ModelTable> model_;
  bool keep_model_regions_ = false;
};

}  // namespace hbulk
