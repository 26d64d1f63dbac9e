#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "job/bucket_merger.h"
#include "job/row_filter.h"
#include "job/scan_input.h"

namespace hbulk {

// One reading of a scan's input, by threads that each claim stretches of consecutive rows. Under a
// limit there is one thread, so that nothing is read, or can fail, far past the last row.
class ScanPass {
 public:
  // One thread's view.
  class Reader {
   public:
    explicit Reader(ScanPass& pass) : pass_(pass), scanner_(*pass.plan_, pass.input_) {}

    // Moves to a stretch of at least `size` stored bytes, or else as many as are at hand. Returns
    // its number, which counts from zero in key order, or nothing at the end.
    Result<std::optional<size_t>> Claim(uint64_t size);

    // Leaves the stretch unread.
    void Skip() { slices_.clear(); }

    // Reads and claims no more.
    void Stop() { at_limit_ = true; }

    // As SliceScanner::Next(), but to the stretch's end.
    Result<std::span<const Cell>> Next();

    uint64_t rows() const { return rows_; }

    // As in RowFilter.
    const hfile::BlockPart& origin() const { return scanner_.origin(); }
    std::span<const PaddedView> new_keys() const { return scanner_.new_keys(); }

   private:
    friend class ScanPass;

    Result<std::span<const Cell>> NextMerged();
    std::span<const Cell> CountToLimit(std::span<const Cell> cells);

    ScanPass& pass_;
    RowFilter scanner_;
    std::vector<snapshot::Slice> slices_;  // Those still to start; the next is the last.
    std::optional<uint64_t> slice_size_;   // Of the one that is being read.
    std::optional<BucketMerger> merger_;
    std::optional<uint64_t> merged_size_;  // Of the stretch that it is reading.
    Buffer last_row_;
    uint64_t rows_ = 0;
    uint64_t cells_ = 0;
    bool at_limit_ = false;
  };

  // `input` must outlive the result. `phase` names the pass in progress reports; with none, it
  // is part of some other phase.
  static Result<std::unique_ptr<ScanPass>> Begin(const ScanInput& input, std::string phase);

  size_t threads() const { return input_.limit ? 1 : input_.budget.threads; }
  uint64_t total_bytes() const { return total_bytes_; }

  // Runs `work` on each thread. Once one has failed, the others' readers fail too.
  Status Run(const std::function<Status(Reader&)>& work);

  uint64_t rows() const { return rows_; }
  uint64_t cells() const { return cells_; }
  uint64_t bytes_read() const {
    return plan_->bytes_read() + (buckets_ ? buckets_->bytes_read() : 0);
  }

 private:
  ScanPass(const ScanInput& input, std::unique_ptr<snapshot::ScanPlan> plan)
      : input_(input), plan_(std::move(plan)), total_bytes_(plan_->total_bytes()) {}

  const ScanInput& input_;
  std::unique_ptr<snapshot::ScanPlan> plan_;
  uint64_t total_bytes_;
  std::unique_ptr<BucketPlan> buckets_;  // With it, `plan_` has only the rows of no bucket.
  bool reports_progress_ = false;
  std::mutex claim_mutex_;
  size_t stretches_ = 0;
  std::atomic<bool> failed_ = false;
  std::atomic<uint64_t> rows_ = 0;
  std::atomic<uint64_t> cells_ = 0;
};

}  // namespace hbulk
