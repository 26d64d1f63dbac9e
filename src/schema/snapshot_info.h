#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"

namespace hbulk {

namespace wire {
class SnapshotInfo;
}

struct SnapshotInfo {
  enum Format : int32_t { kDirectories = 0, kManifest = 2 };

  std::string name;
  std::string table;
  int64_t created_millis = 0;  // In a request, zero leaves it to the master.
  int64_t ttl_seconds = 0;     // In a request, zero is the cluster's default; otherwise for ever.
  Format format = kManifest;

  // After this, the master may delete the snapshot and its files.
  std::optional<int64_t> ExpiresMillis() const;
  bool HasExpired() const;
};

// Fails, as kUsage, for a name that HBase would refuse.
Status CheckSnapshotName(std::string_view name);

SnapshotInfo FromWire(const wire::SnapshotInfo& info);
wire::SnapshotInfo ToWire(const SnapshotInfo& info);

}  // namespace hbulk
