#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "hbulk/cluster_options.h"
#include "hbulk/error.h"
#include "hbulk/monitor.h"

namespace hbulk {

struct InspectOptions {
  // One HFile, or a directory of family/hfile. A path needs a slash.
  std::string source;
  ClusterOptions cluster;
  bool check = false;  // Read each file whole, and verify all that HBase relies on.
  size_t threads = 0;  // Zero is one for each core.
};

// All text that comes from a file is escaped, and safe to print.
struct InspectedFile {
  struct Property {
    std::string name;
    std::variant<std::string, int64_t, bool> value;
  };

  std::string url;
  uint64_t size = 0;

  // Why the file cannot be opened, or the first thing that its check found.
  std::optional<Error> fault;

  bool opened = false;  // If not, the rest is empty.
  std::string family;
  uint64_t cells = 0;
  std::string first_key;  // As "row/family:qualifier/timestamp/type"; empty without cells.
  std::string last_key;
  std::vector<Property> layout;
  std::vector<Property> trailer;
  std::vector<Property> file_info;
};

struct InspectReport {
  std::string source_url;
  bool checked = false;
  std::vector<InspectedFile> files;

  size_t CountFaults() const;
};

// A damaged or unsupported file does not fail the job: see InspectedFile::fault.
Result<InspectReport> Inspect(const InspectOptions& options, JobMonitor& monitor);

}  // namespace hbulk
