#include "snapshot/deletes.h"

#include <algorithm>

namespace hbulk::snapshot {

void DeletesByTime::Add(const Cell& marker) {
  switch (marker.type) {
    case CellType::kDeleteFamily:
      family_until_ = std::max(family_until_, std::optional(marker.timestamp));
      break;
    case CellType::kDeleteFamilyVersion:
      family_versions_.insert(marker.timestamp);
      break;
    case CellType::kDeleteColumn:
      column_deleted_ = true;
      break;
    default:
      version_ = marker.timestamp;
  }
}

void DeletesBySequence::StartRow(uint32_t max_versions) {
  max_versions_ = max_versions;
  family_ = {{INT64_MAX, Era()}};
}

void DeletesBySequence::StartColumn(const Cell& first) {
  last_put_.reset();
  // HBase 2.6 keeps no history for the empty qualifier, unless one of its own markers opens it.
  if (first.qualifier.empty() && (!IsMarker(first.type) || IsFamilyMarker(first.type))) {
    column_.clear();
  } else {
    column_ = family_;
  }
}

void DeletesBySequence::Add(const Cell& marker) {
  last_put_.reset();
  const auto written = static_cast<int64_t>(marker.sequence_id);
  Eras& eras = IsFamilyMarker(marker.type) ? family_ : column_;
  if (marker.type == CellType::kDeleteFamily || marker.type == CellType::kDeleteColumn) {
    eras[written] = {.deleted_until = marker.timestamp};
    return;
  }
  const auto found = eras.lower_bound(written);
  Era& era = found != eras.end() ? found->second : eras[INT64_MAX];
  era.deleted_versions[marker.timestamp].insert(written);
  const std::set<int64_t>& later = era.live_at.lower_bound(written)->second;
  era.live_at[written] = std::set(later.begin(), later.lower_bound(written));
}

bool DeletesBySequence::Era::Admit(int64_t written, int64_t gone, uint32_t max_versions) {
  for (auto at = live_at.lower_bound(written); at != live_at.end() && at->first <= gone; ++at) {
    if (at->second.size() >= max_versions) return false;
    at->second.insert(written);
  }
  return true;
}

bool DeletesBySequence::Hides(const Cell& put) {
  const auto written = static_cast<int64_t>(put.sequence_id);
  const bool overwritten = last_put_ && last_put_->timestamp == put.timestamp;
  const int64_t overwritten_at = overwritten ? last_put_->written : INT64_MAX;
  if (!overwritten) last_put_ = {put.timestamp, written};

  for (auto next = column_.lower_bound(written); next != column_.end(); ++next) {
    Era& era = next->second;
    int64_t deleted_at = INT64_MAX;
    if (const auto ids = era.deleted_versions.find(put.timestamp);
        ids != era.deleted_versions.end() && *ids->second.rbegin() >= written) {
      deleted_at = *ids->second.lower_bound(written);
    }
    if (!era.Admit(written, std::min(overwritten_at, deleted_at), max_versions_) ||
        deleted_at != INT64_MAX || put.timestamp <= era.deleted_until) {
      return true;
    }
  }
  return overwritten;
}

}  // namespace hbulk::snapshot
