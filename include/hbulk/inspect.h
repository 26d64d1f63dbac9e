#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "hbulk/error.h"
#include "hbulk/monitor.h"
#include "hbulk/source.h"

namespace hbulk {

struct InspectOptions {
  SourceOptions source;  // With no name, tables and snapshots are listed.
  bool check = false;    // Read each file whole, and verify all that HBase relies on.
  size_t threads = 0;    // Zero is one for each core.
  // For a plain table: find its columns, and give the view that makes it visible to Phoenix.
  bool phoenix_ddl = false;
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

struct InspectedSnapshot {
  std::string name;
  std::string table;
  int64_t created_millis = 0;
  std::optional<int64_t> expires_millis;
  bool expired = false;
  std::optional<Error> fault;  // In a listing: why only its name is known.
};

struct InspectedTable {
  struct Family {
    std::string name;
    std::map<std::string, std::string> settings;  // Under HBase's names.
    uint64_t files = 0;
    uint64_t size = 0;
  };

  // Regions that share an HFile after a split each count an equal part of its size.
  struct Region {
    std::string name;
    std::string start_row;
    std::string stop_row;
    uint64_t files = 0;
    uint64_t size = 0;
  };

  std::string name;
  bool phoenix = false;
  std::optional<InspectedSnapshot> snapshot;  // Empty for a live table.
  // Phoenix's statements, without semicolons: those that made it, if its catalog is live or given,
  // or else the view that InspectOptions::phoenix_ddl asks for.
  std::vector<std::string> ddl;
  std::vector<Family> families;
  std::vector<Region> regions;  // In row order.
  uint64_t mob_files = 0;       // These belong to no region.
  uint64_t mob_size = 0;
};

struct InspectedListing {
  std::vector<std::string> tables;
  std::vector<InspectedSnapshot> snapshots;
};

struct InspectReport {
  std::string source_url;
  bool checked = false;
  bool only_ddl = false;  // The table's statements are what was asked for.
  // Those of a path. A table's are here only if checked, with just their URL, size and fault.
  std::vector<InspectedFile> files;
  std::optional<InspectedTable> table;      // For a table or snapshot.
  std::optional<InspectedListing> listing;  // For no source.

  size_t CountFaults() const;
};

// A damaged or unsupported file does not fail the job: see InspectedFile::fault.
Result<InspectReport> Inspect(const InspectOptions& options, JobMonitor& monitor);

}  // namespace hbulk
