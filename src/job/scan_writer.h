#pragma once

#include <cstdint>

#include "job/scan_pass.h"
#include "job/scan_target.h"
#include "output/format.h"

namespace hbulk {

struct OutputSizes {
  uint64_t stretch;  // Stored bytes that a thread encodes as a unit, in a file that threads share.
  size_t max_held;   // Output that it may hold before its turn has come.
};

// Encodes all of a pass into the target's files, and closes them. Returns the bytes written.
Result<uint64_t> WriteScan(ScanPass& pass, const output::Format& format, ScanTarget& target,
                           OutputSizes sizes);

}  // namespace hbulk
