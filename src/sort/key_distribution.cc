#include "sort/key_distribution.h"

#include <algorithm>

namespace hbulk {
namespace {

std::vector<KeySample> SamplesOf(const Runs& runs) {
  std::vector<KeySample> samples;
  for (const Run* run : runs) run->AppendSamples(samples);
  return samples;
}

}  // namespace

KeyDistribution::KeyDistribution(const Runs& runs) : KeyDistribution(SamplesOf(runs)) {}

KeyDistribution::KeyDistribution(std::vector<KeySample> samples) : samples_(std::move(samples)) {
  std::ranges::sort(samples_, {}, &KeySample::key);
  size_t distinct = 0;
  for (const KeySample sample : samples_) {
    if (distinct > 0 && samples_[distinct - 1].key == sample.key) {
      samples_[distinct - 1].bytes += sample.bytes;
    } else {
      samples_[distinct++] = sample;
    }
  }
  samples_.resize(distinct);
}

std::span<const KeySample> KeyDistribution::SamplesIn(const KeyRange& range) const {
  const auto from = [this](std::string_view key) {
    return std::ranges::lower_bound(samples_, key, {}, &KeySample::key);
  };
  return {from(range.start), range.stop ? from(*range.stop) : samples_.end()};
}

uint64_t KeyDistribution::BytesIn(const KeyRange& range) const {
  uint64_t bytes = 0;
  for (const KeySample& sample : SamplesIn(range)) bytes += sample.bytes;
  return bytes;
}

std::string_view KeyDistribution::HeaviestKey() const {
  return std::ranges::max_element(samples_, {}, &KeySample::bytes)->key;
}

std::string KeyDistribution::KeyBefore(size_t index) const {
  const std::string_view key = samples_[index].key;
  const size_t common = std::ranges::mismatch(key, samples_[index - 1].key).in1 - key.begin();
  return std::string(key.substr(0, common + 1));
}

std::vector<std::string> KeyDistribution::Quantiles(size_t parts) const {
  uint64_t left = BytesIn({});
  std::vector<std::string> keys;
  uint64_t filled = 0;
  for (size_t i = 0; i < samples_.size(); ++i) {
    // Sharing out what is left keeps the count when one heavy key overfills its part.
    if (parts > 1 && filled > 0 && filled + samples_[i].bytes / 2 >= left / parts) {
      keys.push_back(KeyBefore(i));
      left -= std::exchange(filled, 0);
      --parts;
    }
    filled += samples_[i].bytes;
  }
  return keys;
}

std::vector<KeyRange> KeyDistribution::Slice(const KeyRange& range, uint64_t bytes) const {
  std::vector<KeyRange> slices = {range};
  uint64_t filled = 0;
  for (const KeySample& sample : SamplesIn(range)) {
    const size_t i = &sample - samples_.data();
    if (filled >= std::max<uint64_t>(bytes, 1)) {
      slices.back().stop = KeyBefore(i);
      slices.push_back({KeyBefore(i), range.stop});
      filled = 0;
    }
    filled += sample.bytes;
  }
  return slices;
}

}  // namespace hbulk
