#include "schema/snapshot_info.h"

#include <limits>

#include "base/clock.h"
#include "base/escape.h"
#include "base/table.h"
#include "schema/schema.pb.h"

namespace hbulk {

std::optional<int64_t> SnapshotInfo::ExpiresMillis() const {
  if (created_millis <= 0 || ttl_seconds <= 0 ||
      ttl_seconds > (std::numeric_limits<int64_t>::max() - created_millis) / 1000) {
    return std::nullopt;
  }
  return created_millis + ttl_seconds * 1000;
}

bool SnapshotInfo::HasExpired() const {
  const std::optional<int64_t> expires = ExpiresMillis();
  return expires && *expires < EpochMillis();
}

Status CheckSnapshotName(std::string_view name) {
  if (!name.contains(':') && TableName::Parse(name)) return {};
  return Fail(ErrorCode::kUsage, "{} cannot name a snapshot", Quoted(name))
      .Advise("Use letters, digits and _, and after the first character also - and dots.");
}

SnapshotInfo FromWire(const wire::SnapshotInfo& info) {
  return {.name = info.name(),
          .table = info.table(),
          .created_millis = info.created_millis(),
          .ttl_seconds = info.ttl_seconds(),
          .format = static_cast<SnapshotInfo::Format>(info.format())};
}

wire::SnapshotInfo ToWire(const SnapshotInfo& info) {
  wire::SnapshotInfo sent;
  sent.set_name(info.name);
  sent.set_table(info.table);
  sent.set_created_millis(info.created_millis);
  sent.set_ttl_seconds(info.ttl_seconds);
  sent.set_format(info.format);
  return sent;
}

}  // namespace hbulk
