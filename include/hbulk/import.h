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

namespace hbulk {

struct TextOptions {
  std::optional<std::string> delimiter;  // Default: tab for .tsv and .tab files, else comma.
  std::string quote = "\"";              // One byte, or empty for none.
  std::string escape;                    // Likewise.
  std::optional<bool> header;            // Default: yes, unless columns are given.
  uint64_t skip_lines = 0;
  std::string encoding = "utf-8";   // Or any that iconv knows, or "binary".
  std::optional<std::string> null;  // The unquoted text that stands for NULL.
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

enum class OnDuplicate : uint8_t { kError, kFirst, kLast };

struct BadDataOptions {
  std::string rejects;
  std::string max_rejects;  // "N" or "P%". Default: 1%, and at least 10.
  OnDuplicate on_duplicate = OnDuplicate::kError;
  bool allow_empty = false;
};

// What is left empty or zero comes from the live target or `like`, or else is HBase's default.
struct LayoutOptions {
  std::string compression;
  std::string block_encoding;
  std::string bloom;  // "none", "row", "rowcol" or "rowprefix:N".
  uint64_t block_size = 0;
  uint64_t max_file_size = 0;
  std::vector<std::string> splits;
  size_t regions = 0;
  std::string like;
  bool create = false;
};

struct BudgetOptions {
  size_t threads = 0;   // Default: the CPUs available.
  uint64_t memory = 0;  // Default: half of what is available.
  uint64_t bandwidth = 0;
  std::string spill_dir;
  std::string staging;
};

struct ImportOptions {
  std::vector<std::string> inputs;  // Files, directories or patterns; "-" is standard input.
  std::string to;                   // A table, or a directory if it holds a slash.
  bool overwrite = false;
  TextOptions text;
  MappingOptions mapping;
  BadDataOptions bad_data;
  LayoutOptions layout;
  BudgetOptions budget;
  ClusterOptions cluster;
};

// records_read = records_written + records_rejected + records_merged.
struct ImportReport {
  std::string target;  // The table, or the directory's URL.
  bool created_table = false;
  std::vector<std::string> inputs;  // The URL of each file.
  std::string rejects;              // The URL of the rejects file, if one was asked for.
  int64_t timestamp = 0;            // Of cells that have none of their own.

  uint64_t bytes_read = 0;
  uint64_t records_read = 0;
  uint64_t records_written = 0;
  uint64_t records_rejected = 0;
  uint64_t records_merged = 0;

  uint64_t rows = 0;
  uint64_t cells = 0;
  uint64_t files = 0;
  uint64_t bytes_written = 0;
  uint64_t regions = 0;

  size_t threads = 0;
  uint64_t memory = 0;
  uint64_t spilled_runs = 0;
  uint64_t spilled_bytes = 0;
};

// Unless the error is kPartlyApplied, a failure leaves the target as it was.
Result<ImportReport> Import(const ImportOptions& options, JobMonitor& monitor);

}  // namespace hbulk
