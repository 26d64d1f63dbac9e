#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "sort/key_distribution.h"
#include "sort/sorter.h"

namespace hbulk {

// Sorts an input whose runs may not fit the scratch space. It is then read again for each of
// several key ranges, which are sized by a sample from the first reading.
class SortRounds {
 public:
  // How full a round is planned to be. One that overflows all the same is divided again.
  static constexpr double kFill = 0.875;

  // Gives the sorter all of the input, the same each time.
  using Feed = std::function<Status(Sorter&)>;
  using Use = std::function<Status(const Runs&, const KeyDistribution&, const KeyRange&)>;

  // Reads the input for the first time. Unless `options.may_overflow`, that is the only one.
  static Result<std::unique_ptr<SortRounds>> Begin(const SortOptions& options, Feed feed,
                                                   JobMonitor& monitor);

  // Of the whole input.
  const KeyDistribution& distribution() const { return *distribution_; }

  // Until ForEach(), all of the input or, if it did not fit, the part that was left in memory.
  const Runs& first_runs() const { return runs_; }

  // Calls `use` on ranges that tile the key space, in order. May be called again.
  Status ForEach(const Use& use);

  uint64_t readings() const { return readings_; }
  SpillStats spill_stats() const { return sorter_->spill_stats(); }

 private:
  SortRounds(std::unique_ptr<Sorter> sorter, ScratchSpace& scratch, Feed feed, JobMonitor& monitor)
      : sorter_(std::move(sorter)), scratch_(scratch), feed_(std::move(feed)), monitor_(monitor) {}

  Status Read(const KeyRange& range);

  // After reading `range` has overflowed.
  Result<std::vector<KeyRange>> Divide(const KeyRange& range, const KeyDistribution& keys) const;

  std::unique_ptr<Sorter> sorter_;
  ScratchSpace& scratch_;
  Feed feed_;
  JobMonitor& monitor_;
  Runs runs_;
  std::vector<KeySampler> samplers_;
  std::optional<KeyDistribution> distribution_;
  std::vector<KeyRange> ranges_;  // None if all fitted.
  uint64_t readings_ = 0;
};

}  // namespace hbulk
