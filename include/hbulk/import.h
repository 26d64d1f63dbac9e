// Imports delimited text into a live table, or into a directory of HFiles.
// docs/import.md explains each option under the name of its flag.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "hbulk/cluster_options.h"
#include "hbulk/error.h"
#include "hbulk/monitor.h"
#include "hbulk/write.h"

namespace hbulk {

struct TextOptions {
  std::optional<std::string> delimiter;  // Default: tab for .tsv and .tab files, else comma.
  std::string quote = "\"";              // One byte, or empty for none.
  std::string escape;                    // Likewise.
  std::optional<bool> header;            // Default: yes, unless columns are given.
  uint64_t skip_lines = 0;
  std::string encoding = "utf-8";   // Or any that iconv knows, or "binary".
  std::optional<std::string> null;  // The unquoted text that stands for NULL.

  // How a Phoenix table's values are written. Empty means as Phoenix's own loaders expect.
  std::string date_format;
  std::string time_format;
  std::string timestamp_format;
  std::string time_zone;
  std::string array_delimiter;
  std::string binary_encoding;
};

enum class Nulls : uint8_t { kDelete, kSkip, kEmpty };

struct MappingOptions {
  std::string columns;  // As for ImportTsv; "-" skips a field.
  std::string key;
  std::string family;
  std::string timestamp;  // Epoch milliseconds or ISO 8601. Default: the job's start.
  std::string timestamp_column;
  Nulls nulls = Nulls::kDelete;
};

struct ImportOptions : WriteOptions {
  std::vector<std::string> inputs;  // Files, directories or patterns; "-" is standard input.
  TextOptions text;
  MappingOptions mapping;
  ClusterOptions cluster;
};

struct ImportReport : WriteReport {
  std::vector<std::string> inputs;  // The URL of each file.
  int64_t timestamp = 0;            // Of cells that have none of their own.
};

// Unless the error is kPartlyApplied, a failure leaves the target as it was.
Result<ImportReport> Import(const ImportOptions& options, JobMonitor& monitor);

}  // namespace hbulk
