#pragma once

#include <memory>
#include <span>
#include <vector>

#include "job/bucket_plan.h"
#include "snapshot/slice_scanner.h"

namespace hbulk {

// Yields a stretch's cells in the order of the keys behind the salt. Keep one for each thread.
class BucketMerger {
 public:
  // `plan` must outlive this object.
  explicit BucketMerger(const BucketPlan& plan) : plan_(plan) {}

  // The stretch before must have been read to its end. May wait for earlier ones to free memory.
  Status Start(BucketStretch stretch);

  // As SliceScanner::Next().
  Result<std::span<const Cell>> Next();

 private:
  struct Input {
    std::unique_ptr<snapshot::SliceScanner> scanner;
    ResumingScanner* resuming = nullptr;  // In its place.
    std::span<const Cell> cells;          // Not yet handed out.
    PaddedView key;                       // Of the first of them, without the salt.

    bool Precedes(const Input& other) const {
      const int order = Compare(key, other.key);
      return order != 0 ? order < 0 : this < &other;
    }
  };

  static Status Refill(Input& input);
  void SiftDown();
  void FreeIfCrowded();

  const BucketPlan& plan_;
  std::shared_ptr<const snapshot::MemoryGate::Ticket> ticket_;
  std::vector<ResumingScanner> resuming_;
  std::vector<Input> inputs_;
  std::vector<Input*> heap_;  // The top one's cells were handed out last.
};

}  // namespace hbulk
