#include "hfile/tag_dictionary.h"

#include <algorithm>

namespace hbulk::hfile {

TagDictionary::Entry* TagDictionary::Next(ByteReader& in) {
  constexpr size_t kLiteral = 0xFF;
  const size_t first = in.Big<uint8_t>();
  if (first != kLiteral) {
    const size_t index = first << 8 | in.Big<uint8_t>();
    return index < size_ ? &entries_[index] : nullptr;
  }
  Entry& entry = size_ < entries_.size()
                     ? entries_[size_++]
                     : *std::ranges::min_element(entries_, {}, &Entry::last_use);
  entry.tag = in.Bytes(in.Varint());
  return &entry;
}

bool TagDictionary::Expand(ByteReader& in, std::span<char> out) {
  while (!out.empty()) {
    Entry* const entry = Next(in);
    if (entry == nullptr || !in.ok()) return false;
    const size_t size = sizeof(uint16_t) + entry->tag.size();
    if (size > out.size()) return false;
    std::ranges::copy(entry->tag, StoreBig(out.data(), static_cast<uint16_t>(entry->tag.size())));
    entry->last_use = ++clock_;
    out = out.subspan(size);
  }
  return true;
}

}  // namespace hbulk::hfile
