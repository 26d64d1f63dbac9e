// Copies a table, a snapshot or HFiles into a table or a directory, with new row keys if wanted.
// docs/copy.md explains each option under its flag's name.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hbulk/error.h"
#include "hbulk/monitor.h"
#include "hbulk/source.h"
#include "hbulk/write.h"

namespace hbulk {

// How a copy's rows differ from its source's.
struct ChangeOptions {
  std::string key;                   // An SQL expression.
  std::vector<std::string> renames;  // Each "OLD=NEW": two families, or two "family:qualifier".
};

struct CopyOptions : WriteOptions {
  SourceOptions source;
  SelectionOptions selection;  // The default is every version.
  ChangeOptions changes;
  std::optional<ClusterOptions> target_cluster;  // Default: the source's.
};

struct CopyReport : WriteReport {
  std::string source;  // What its name resolved to.
};

// Unless the error is kPartlyApplied, a failure leaves the target as it was.
Result<CopyReport> Copy(const CopyOptions& options, JobMonitor& monitor);

}  // namespace hbulk
