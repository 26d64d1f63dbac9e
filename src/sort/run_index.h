#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "sort/run.h"

namespace hbulk {

// The first keys of some of a spilled run's blocks. It can be thinned, so that all indexes together
// keep to their share of memory however large the input.
class RunIndex {
 public:
  // Call for each block. `raw_offset` counts the bytes of fragments before it.
  void AddBlock(std::string_view first_key, uint64_t offset, uint64_t raw_offset);

  // Drops every second entry, now and from now on.
  void Thin();

  size_t entries() const { return entries_.size(); }
  size_t Footprint() const { return keys_.size() + entries_.size() * sizeof(Entry); }
  std::string_view first_key() const { return KeyOf(entries_.front()); }

  // Offsets between which all of a range's fragments lie.
  uint64_t StartOf(const KeyRange& range) const;
  uint64_t EndOf(const KeyRange& range, uint64_t file_size) const;

  void AppendSamples(uint64_t raw_size, std::vector<KeySample>& samples) const;

 private:
  struct Entry {
    uint64_t offset;
    uint64_t raw_offset;
    uint32_t key_offset;
    uint32_t key_size;
  };

  std::string_view KeyOf(const Entry& entry) const {
    return keys_.view().substr(entry.key_offset, entry.key_size);
  }
  std::vector<Entry>::const_iterator FirstNotBefore(std::string_view key) const;

  std::vector<Entry> entries_;
  Buffer keys_;
  uint64_t blocks_ = 0;
  uint64_t stride_ = 1;
};

}  // namespace hbulk
