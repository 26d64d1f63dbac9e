#include "sort/run_index.h"

#include <algorithm>
#include <utility>

namespace hbulk {

void RunIndex::AddBlock(std::string_view first_key, uint64_t offset, uint64_t raw_offset) {
  if (blocks_++ % stride_ != 0) return;
  entries_.push_back({offset, raw_offset, static_cast<uint32_t>(keys_.size()),
                      static_cast<uint32_t>(first_key.size())});
  keys_.Append(first_key);
}

void RunIndex::Thin() {
  if (entries_.size() < 2) return;
  RunIndex thinned;
  thinned.stride_ = 2;
  for (const Entry& entry : entries_)
    thinned.AddBlock(KeyOf(entry), entry.offset, entry.raw_offset);
  thinned.blocks_ = blocks_;
  thinned.stride_ = stride_ * 2;
  *this = std::move(thinned);
}

std::vector<RunIndex::Entry>::const_iterator RunIndex::FirstNotBefore(std::string_view key) const {
  return std::ranges::lower_bound(entries_, key, {}, [this](const Entry& e) { return KeyOf(e); });
}

uint64_t RunIndex::StartOf(const KeyRange& range) const {
  const auto entry = FirstNotBefore(range.start);
  return entry == entries_.begin() ? 0 : std::prev(entry)->offset;
}

uint64_t RunIndex::EndOf(const KeyRange& range, uint64_t file_size) const {
  const auto entry = range.stop ? FirstNotBefore(*range.stop) : entries_.end();
  return entry == entries_.end() ? file_size : entry->offset;
}

void RunIndex::AppendSamples(uint64_t raw_size, std::vector<KeySample>& samples) const {
  for (size_t i = 0; i < entries_.size(); ++i) {
    const uint64_t end = i + 1 < entries_.size() ? entries_[i + 1].raw_offset : raw_size;
    samples.push_back({KeyOf(entries_[i]), end - entries_[i].raw_offset});
  }
}

}  // namespace hbulk
