#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/budget.h"
#include "job/family_writer.h"
#include "job/manifest.h"
#include "job/row_writer.h"
#include "job/slice_queue.h"
#include "sort/key_distribution.h"

namespace hbulk {

struct FilePlan {
  std::vector<hfile::Layout> layouts;  // Of each of the schema's families.
  std::vector<std::string> splits;
  uint64_t max_file_size = 0;
};

// Builds a table's HFiles from sorted runs. The work is cut by bytes rather than by region, so
// that one region or one hot prefix still uses every thread.
class FileBuilder {
 public:
  // The references must outlive this object.
  FileBuilder(const FilePlan& plan, const RowOptions& rows, const Budget& budget,
              Location directory, JobMonitor& monitor)
      : plan_(plan),
        rows_(rows),
        budget_(budget),
        directory_(std::move(directory)),
        monitor_(monitor) {}

  Result<Manifest> Build(const Runs& runs, const KeyDistribution& distribution);

  const RowCounts& counts() const { return counts_; }

  // Set if that is why Build() failed.
  const std::optional<Conflict>& conflict() const { return conflict_; }

 private:
  struct Region {
    std::vector<KeyRange> slices;
    std::vector<FamilyWriter> writers;  // Only while it is being written.
    Manifest files;
  };

  uint64_t SliceSize(const Runs& runs) const;
  Status Work(const Runs& runs, SliceQueue& queue);
  Status WriteOutput(size_t region, SliceQueue::Output& output, bool last);

  const FilePlan& plan_;
  const RowOptions& rows_;
  const Budget& budget_;
  Location directory_;
  JobMonitor& monitor_;
  std::vector<Region> regions_;
  size_t max_output_size_ = 0;

  std::mutex mutex_;
  RowCounts counts_;
  std::optional<Conflict> conflict_;
};

}  // namespace hbulk
