#include "sort/sort_rounds.h"

#include <algorithm>

#include "base/escape.h"

namespace hbulk {
namespace {

KeyDistribution DistributionOf(const std::vector<KeySampler>& samplers) {
  std::vector<KeySample> samples;
  for (const KeySampler& sampler : samplers) sampler.AppendSamples(samples);
  return KeyDistribution(std::move(samples));
}

}  // namespace

Status SortRounds::Read(const KeyRange& range) {
  ++readings_;
  runs_.clear();
  sorter_->Restart(range);
  TRY(feed_(*sorter_));
  monitor_.BeginPhase("sorting", 0);
  runs_ = TRY(sorter_->Finish());
  return {};
}

Result<std::vector<KeyRange>> SortRounds::Divide(const KeyRange& range,
                                                 const KeyDistribution& keys) const {
  const auto size = 1 + static_cast<uint64_t>(kFill * static_cast<double>(sorter_->capacity()));
  const uint64_t bytes = keys.BytesIn(range);
  const uint64_t count = std::max<uint64_t>(2, (bytes + size - 1) / size);
  if (auto parts = keys.Slice(range, (bytes + count - 1) / count); parts.size() > 1) return parts;

  const std::string key(keys.HeaviestKey());
  std::vector<KeyRange> parts = {{range.start, key}, {key, key + '\0'}, {key + '\0', range.stop}};
  std::erase_if(parts, [](const KeyRange& part) { return part.empty(); });
  if (parts.size() > 1) return parts;
  return scratch_.Full().At("row {}", Quoted(key.substr(1)));
}

Result<std::unique_ptr<SortRounds>> SortRounds::Begin(const SortOptions& options, Feed feed,
                                                      JobMonitor& monitor) {
  std::unique_ptr<SortRounds> rounds(new SortRounds(TRY(Sorter::Make(options, monitor)),
                                                    *options.scratch, std::move(feed), monitor));
  TRY(rounds->Read({}));
  if (rounds->sorter_->overflowed()) {
    rounds->samplers_ = rounds->sorter_->TakeSamplers();
    rounds->distribution_ = DistributionOf(rounds->samplers_);
    rounds->ranges_ = TRY(rounds->Divide({}, *rounds->distribution_));
  } else {
    rounds->distribution_.emplace(rounds->runs_);
  }
  return rounds;
}

Status SortRounds::ForEach(const Use& use) {
  if (ranges_.empty()) return use(runs_, *distribution_, {});
  for (size_t i = 0; i < ranges_.size();) {
    TRY(Read(ranges_[i]));
    if (sorter_->overflowed()) {
      const std::vector<KeySampler> samplers = sorter_->TakeSamplers();
      const std::vector<KeyRange> parts = TRY(Divide(ranges_[i], DistributionOf(samplers)));
      ranges_.insert_range(ranges_.erase(ranges_.begin() + i), parts);
    } else {
      TRY(use(runs_, KeyDistribution(runs_), ranges_[i++]));
    }
  }
  return {};
}

}  // namespace hbulk
