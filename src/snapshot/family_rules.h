#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/table.h"
#include "hfile/file_info.h"
#include "snapshot/selection.h"

namespace hbulk::snapshot {

// What a family's settings and a selection come to together.
struct FamilyRules {
  // `family` must outlive this object.
  FamilyRules(const FamilySettings& family, const Selection& selection)
      : settings(family),
        times{selection.min_time, selection.max_time},
        oldest_live(family.ttl_millis && !selection.raw ? selection.now - *family.ttl_millis
                                                        : INT64_MIN),
        versions(selection.raw ? selection.versions
                               : std::min(selection.versions, family.max_versions)),
        by_sequence(family.new_version_behavior && !selection.raw) {
    for (const std::string& name : selection.QualifiersOf(family.name)) {
      qualifiers.emplace_back(name);
    }
  }

  // Whether HBase would read a file of these timestamps. One with markers that reach back in time
  // records a range from zero.
  bool Needs(const hfile::TimeRange& file) const {
    return file.min <= times.max && file.max >= times.min &&
           (settings.min_versions > 0 || file.max >= oldest_live);
  }

  const FamilySettings& settings;
  std::vector<Buffer> qualifiers;  // Sorted; none stands for all.
  hfile::TimeRange times;
  int64_t oldest_live;  // By the family's TTL.
  uint32_t versions;
  bool by_sequence;  // Markers hide only what was written before them.
};

}  // namespace hbulk::snapshot
