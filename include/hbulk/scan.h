// Exports a table, a snapshot or HFiles. docs/scan.md explains each option under its flag's name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "hbulk/columnar.h"
#include "hbulk/error.h"
#include "hbulk/monitor.h"
#include "hbulk/source.h"

namespace hbulk {

struct ScanOptions {
  SourceOptions source;
  SelectionOptions selection;

  std::string to;      // A file or a directory. Empty, or "-", means `stream`.
  std::string format;  // Default: by the extension of `to`, or "cells" for `stream`.
  bool overwrite = false;
  bool escape_formulas = false;
  bool unordered = false;  // A salted Phoenix table's rows may come bucket by bucket.

  size_t threads = 0;  // Zero means the default, here and for `memory`.
  uint64_t memory = 0;
  uint64_t bandwidth = 0;  // Bytes a second, to and from other machines. Zero is no limit.

  // Takes the output in order, from one thread at a time. Its error ends the job.
  ByteSink stream;
  bool stream_is_terminal = false;

  // Called only for the formats that need it, parquet and arrow.
  std::function<Result<ColumnarFactory>()> load_columnar;

  bool UsesStream() const { return to.empty() || to == "-"; }
};

struct ScanReport {
  std::string source;  // What their names resolved to.
  std::string target;
  std::string format;
  uint64_t rows = 0;
  uint64_t cells = 0;
  uint64_t bytes_read = 0;  // Including what it took to find the columns.
  uint64_t bytes_written = 0;
  uint64_t files = 0;  // Written.
};

// Writes what HBase's scanner would return, in key order. A file or directory appears only once it
// is complete.
Result<ScanReport> Scan(const ScanOptions& options, JobMonitor& monitor);

}  // namespace hbulk
