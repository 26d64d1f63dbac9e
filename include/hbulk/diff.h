// Compares two tables, snapshots or sets of HFiles. docs/copy.md explains each option under its
// flag's name.
#pragma once

#include <optional>
#include <string>

#include "hbulk/copy.h"
#include "hbulk/differences.h"

namespace hbulk {

struct DiffOptions {
  SourceOptions a;
  std::string b;
  std::string b_root;                       // Default: A's, unless B has a cluster of its own.
  std::optional<ClusterOptions> b_cluster;  // Default: A's.
  SelectionOptions selection;               // The default is every version.

  // A is compared as a copy with these would write it.
  ChangeOptions changes;
  OnDuplicate on_duplicate = OnDuplicate::kError;

  bool ignore_timestamps = false;  // Then only each column's newest value counts.
  BudgetOptions budget;
};

struct DiffReport {
  std::string a;  // What their names resolved to.
  std::string b;
  Differences differences;
  SortReport sort;
};

Result<DiffReport> Diff(const DiffOptions& options, JobMonitor& monitor);

}  // namespace hbulk
