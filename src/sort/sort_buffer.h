#pragma once

#include <hwy/base.h>

#include <cstdint>
#include <span>

#include "sort/run.h"

namespace hbulk {

// Collects fragments in a fixed amount of memory, and sorts them into a Run. Fragments never move:
// what is sorted is one 128-bit entry for each,
//
//   10 bytes of key | 1 byte: how many of them are real, or 11 if the key goes on | 40-bit offset
//
// taken after the prefix that all keys share. Entries that tie are given their next ten bytes and
// sorted again.
class alignas(64) SortBuffer final : public Run {
 public:
  static constexpr size_t kOverhead = sizeof(hwy::uint128_t);  // For each fragment.

  // Reserves address space; memory is touched only as it fills.
  static Result<std::unique_ptr<SortBuffer>> Make(size_t capacity);
  SortBuffer(const SortBuffer&) = delete;
  ~SortBuffer() override;

  // Where to write a fragment of at most `size` bytes, or null if the buffer is too full.
  char* Room(size_t size) {
    const size_t free = reinterpret_cast<char*>(entries_) - (memory_ + used_);
    return size + kPadding + sizeof(Entry) <= free ? memory_ + used_ : nullptr;
  }

  // Adds the fragment just written at Room().
  void Commit(Fragment fragment) {
    const PaddedView key = fragment.key();
    const size_t shared = CommonPrefix(key, Fragment(memory_).key().First(shared_prefix_));
    if (shared < shared_prefix_) [[unlikely]] {
      shared_prefix_ = shared;
      stale_entries_ = size();
    }
    *--entries_ = MakeEntry(key.Skip(shared), used_);
    used_ += fragment.size();
  }

  void Sort();
  void Clear();

  // Clears, and gives the memory back until it is next written.
  void Release();

  size_t size() const { return entries_end_ - entries_; }

  // These need Sort().
  Fragment operator[](size_t index) const { return FragmentOf(entries_[index]); }
  std::string_view first_key() const override { return (*this)[0].key(); }
  std::string_view last_key() const override { return (*this)[size() - 1].key(); }
  uint64_t bytes() const override { return used_; }
  uint64_t seek_cost() const override { return 0; }
  void AppendSamples(std::vector<KeySample>& samples) const override;
  Result<std::unique_ptr<RunCursor>> Open(const KeyRange& range) const override;

 private:
  using Entry = hwy::uint128_t;
  static constexpr size_t kEntryKeySize = 10;
  static constexpr int kOffsetBits = 40;
  static constexpr uint64_t kOffsetMask = (uint64_t{1} << kOffsetBits) - 1;

  SortBuffer(char* memory, size_t capacity);

  static Entry MakeEntry(PaddedView key, uint64_t offset) {
    uint64_t head = LoadBig<uint64_t>(key.data());
    uint64_t tail = LoadBig<uint16_t>(key.data() + sizeof(head));
    if (key.size() < kEntryKeySize) {
      if (key.size() < sizeof(head)) head &= ~(~uint64_t{0} >> (8 * key.size()));
      tail &= key.size() > sizeof(head) ? 0xFF00 : 0;
    }
    const uint64_t length = std::min(key.size(), kEntryKeySize + 1);
    return {.lo = (tail << 8 | length) << kOffsetBits | offset, .hi = head};
  }

  Fragment FragmentOf(Entry entry) const { return Fragment(memory_ + (entry.lo & kOffsetMask)); }
  void RemakeEntries(std::span<Entry> entries, size_t depth) const;
  size_t SharedPrefix(std::span<const Entry> entries, size_t depth) const;
  size_t LowerBound(std::string_view key) const;

  // Fragments grow up from the start, and entries down from the end.
  char* memory_;
  size_t capacity_;
  Entry* entries_end_;
  Entry* entries_ = nullptr;
  size_t used_ = 0;
  size_t shared_prefix_ = 0;
  size_t stale_entries_ = 0;  // The oldest, made when the shared prefix was longer.
};

}  // namespace hbulk
