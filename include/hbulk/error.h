#pragma once

#include <expected>
#include <string>

namespace hbulk {

enum class ErrorCode {
  kUsage,          // The request itself is wrong.
  kBadInput,       // The user's records are.
  kCorrupt,        // A file or reply breaks its format.
  kNotFound,       // A path, table or family does not exist.
  kUnsupported,    // Valid, but hbulk cannot do it correctly.
  kIo,             // A disk, file system or connection failed.
  kRemote,         // A server refused.
  kOverBudget,     // The job does not fit its scratch space, or its output the disk.
  kCancelled,      // JobMonitor::Cancel() was called.
  kPartlyApplied,  // The target holds some of the job's cells.
};

struct Error {
  ErrorCode code;
  std::string message;  // Where and what.
  std::string advice;   // What to do next, in whole sentences; may be empty.
  std::string state;    // What the job left behind; filled in by the job.
};

template <typename T>
using Result = std::expected<T, Error>;
using Status = Result<void>;

}  // namespace hbulk
