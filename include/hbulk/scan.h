#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "hbulk/cluster_options.h"
#include "hbulk/error.h"
#include "hbulk/monitor.h"

namespace hbulk {

struct ScanOptions {
  // One HFile, or a directory of family/hfile. A path needs a slash.
  std::string source;
  ClusterOptions cluster;
  std::optional<uint64_t> limit;  // In rows.

  // Takes the text in order, in large pieces of whole lines. Its error ends the job.
  std::function<Status(std::string_view)> output;
};

struct ScanReport {
  std::string source_url;
  uint64_t files = 0;
  uint64_t rows = 0;
  uint64_t cells = 0;
  uint64_t output_bytes = 0;
};

// Writes every stored cell, delete markers included, in HBase's key order. Each is a line of row,
// family, qualifier, timestamp, type and value, with tabs between them and bytes escaped as
// HBase's Bytes.toStringBinary does.
Result<ScanReport> Scan(const ScanOptions& options, JobMonitor& monitor);

}  // namespace hbulk
