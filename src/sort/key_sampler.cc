#include "sort/key_sampler.h"

#include <utility>

namespace hbulk {
namespace {

// With a list that grows by doubling, a string's own block, and a KeySample made from it.
constexpr size_t kSampleOverhead = 128;

}  // namespace

void KeySampler::Take(std::string_view key) {
  samples_.emplace_back(std::string(key), bytes_ - std::exchange(sampled_bytes_, bytes_));
  footprint_ += kSampleOverhead + key.size();
  if (footprint_ > max_footprint_ && samples_.size() > 1) Thin();
  due_ = bytes_ + std::uniform_int_distribution(stride_ / 2, stride_ + stride_ / 2)(random_);
}

void KeySampler::Thin() {
  std::vector<Sample> kept;
  footprint_ = 0;
  for (size_t i = 0; i < samples_.size(); i += 2) {
    const uint64_t bytes =
        samples_[i].bytes + (i + 1 < samples_.size() ? samples_[i + 1].bytes : 0);
    const bool first =
        std::uniform_int_distribution(uint64_t{1}, bytes)(random_) <= samples_[i].bytes;
    kept.emplace_back(std::move(samples_[first ? i : i + 1].key), bytes);
    footprint_ += kSampleOverhead + kept.back().key.size();
  }
  samples_ = std::move(kept);
  stride_ = std::max(stride_, sampled_bytes_ / samples_.size());
}

void KeySampler::AppendSamples(std::vector<KeySample>& samples) const {
  for (const auto& [key, bytes] : samples_) samples.push_back({key, bytes});
  if (!samples_.empty()) samples.back().bytes += bytes_ - sampled_bytes_;
}

}  // namespace hbulk
