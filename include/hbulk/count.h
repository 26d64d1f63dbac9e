// Counts the rows and cells that a scan would return.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "hbulk/error.h"
#include "hbulk/monitor.h"
#include "hbulk/source.h"

namespace hbulk {

struct CountOptions {
  SourceOptions source;
  SelectionOptions selection;
  bool checksum = false;
  size_t threads = 0;  // Zero means the default, here and for `memory`.
  uint64_t memory = 0;
  uint64_t bandwidth = 0;  // Bytes a second from other machines. Zero is no limit.
};

struct CountReport {
  std::string source;  // What its name resolved to.
  uint64_t rows = 0;
  uint64_t cells = 0;

  // If asked for: the sum, modulo 2^64, of each cell's CRC-32 over row, family, qualifier and
  // value.
  uint64_t checksum = 0;
  uint64_t bytes_read = 0;
};

Result<CountReport> Count(const CountOptions& options, JobMonitor& monitor);

}  // namespace hbulk
