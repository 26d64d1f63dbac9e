#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "job/resuming_scanner.h"
#include "snapshot/scan_plan.h"

namespace hbulk {

// The rows of a salted table between two keys, salt aside.
struct BucketStretch {
  std::vector<snapshot::Slice> slices;  // One for each bucket. It may have no parts.
  std::vector<ResumingScanner> whole;   // In place of those, where memory is short.
  uint64_t size = 0;                    // For progress.
  std::shared_ptr<const snapshot::MemoryGate::Ticket> ticket;  // For all slices together.
};

// Cuts a read of a salted table into stretches, in the order of the keys behind the salt. Each
// bucket has a ScanPlan whose slices, here called pieces, are about a block long. A stretch joins
// the pieces that come next in any bucket; those in which its end falls are read twice.
//
// If memory cannot hold a block of every file that overlaps, there is just one stretch, for
// ResumingScanners. Not thread-safe.
class BucketPlan {
 public:
  // `input` must outlive the result. Opens the first files of every bucket.
  static Result<std::unique_ptr<BucketPlan>> Make(const ScanInput& input);

  // Of at least `size` stored bytes, if memory allows. Empty at the end.
  Result<std::optional<BucketStretch>> Next(uint64_t size);

  size_t buckets() const { return buckets_.size(); }
  snapshot::ScanPlan& PlanOf(size_t bucket) const { return *buckets_[bucket].plan; }
  uint64_t bytes_read() const;

 private:
  struct Bucket {
    std::string salt;
    std::unique_ptr<snapshot::ScanPlan> plan;
    std::vector<snapshot::FilePart> next;  // The piece to come.
    std::string next_key;                  // It has no row before this, salt aside.
    std::vector<snapshot::FilePart> last;  // The piece before it.
    snapshot::Slice slice;                 // Being built.
  };

  explicit BucketPlan(const ScanInput& input);

  // Finds the piece to come, if there is one.
  static Status Advance(Bucket& bucket);

  // Adds a piece to the bucket's slice.
  void Join(const std::vector<snapshot::FilePart>& piece, Bucket& bucket);
  BucketStretch CutAt(const std::optional<std::string>& stop);

  const ScanInput& input_;
  std::shared_ptr<snapshot::MemoryGate> gate_;
  std::shared_ptr<const snapshot::MemoryGate::Ticket> free_ticket_;  // Never makes a slice wait.
  std::vector<Bucket> buckets_;
  std::vector<Bucket*> queue_;  // Those with a piece to come, as a heap with the first on top.
  std::vector<ResumingScanner> whole_;
  std::atomic<uint64_t> resumed_bytes_ = 0;

  // Of the stretch being built.
  std::string start_;
  uint64_t size_ = 0;
  uint64_t memory_ = 0;
  size_t files_ = 0;
};

}  // namespace hbulk
