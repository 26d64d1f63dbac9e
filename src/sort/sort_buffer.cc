#include "sort/sort_buffer.h"

#include <hwy/contrib/sort/vqsort.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/strings.h"

namespace hbulk {
namespace {

// Below this, a comparison sort beats another round of entries.
constexpr size_t kSmallTie = 8;
constexpr size_t kPrefetchDistance = 16;
constexpr size_t kMaxPrefetchSize = 512;
constexpr size_t kLine = 64;

class BufferCursor final : public RunCursor {
 public:
  BufferCursor(const SortBuffer& buffer, size_t next, size_t end)
      : buffer_(buffer), next_(next), end_(end) {}

  Result<std::span<const Fragment>> Next() override {
    const size_t count = std::min(batch_.size(), end_ - next_);
    for (size_t i = 0; i < count; ++i) {
      batch_[i] = buffer_[next_ + i];
      // The next batch's. Each is on a page of its own, and in a burst their page walks overlap.
      const char* const ahead = buffer_[std::min(next_ + count + i, end_ - 1)].data();
      for (size_t at = 0; at <= prefetch_size_; at += kLine) __builtin_prefetch(ahead + at);
    }
    next_ += count;
    return std::span(batch_).first(count);
  }

 private:
  const SortBuffer& buffer_;
  size_t next_;
  size_t end_;
  size_t prefetch_size_ = std::min(kMaxPrefetchSize, buffer_.bytes() / buffer_.size() + kLine);
  std::array<Fragment, 16> batch_;
};

}  // namespace

Result<std::unique_ptr<SortBuffer>> SortBuffer::Make(size_t capacity) {
  capacity = std::min(capacity, kOffsetMask) / sizeof(Entry) * sizeof(Entry);
  void* memory = ::mmap(nullptr, capacity, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    return FailWithErrno("reserve", FormatSize(capacity) + " of memory").Advise("Lower --memory.");
  }
  // Rows are read back in random order, so page-table misses would cost more than the sort.
  ::madvise(memory, capacity, MADV_HUGEPAGE);
  return std::unique_ptr<SortBuffer>(new SortBuffer(static_cast<char*>(memory), capacity));
}

SortBuffer::SortBuffer(char* memory, size_t capacity)
    : memory_(memory),
      capacity_(capacity),
      entries_end_(reinterpret_cast<Entry*>(memory + capacity)) {
  Clear();
}

SortBuffer::~SortBuffer() { ::munmap(memory_, capacity_); }

void SortBuffer::Clear() {
  entries_ = entries_end_;
  used_ = 0;
  shared_prefix_ = std::numeric_limits<size_t>::max();
  stale_entries_ = 0;
}

void SortBuffer::Release() {
  Clear();
  ::madvise(memory_, capacity_, MADV_DONTNEED);
}

void SortBuffer::RemakeEntries(std::span<Entry> entries, size_t depth) const {
  for (size_t i = 0; i < entries.size(); ++i) {
    if (i + kPrefetchDistance < entries.size()) {
      __builtin_prefetch(FragmentOf(entries[i + kPrefetchDistance]).data() + depth);
    }
    entries[i] = MakeEntry(FragmentOf(entries[i]).key().Skip(depth), entries[i].lo & kOffsetMask);
  }
}

size_t SortBuffer::SharedPrefix(std::span<const Entry> entries, size_t depth) const {
  PaddedView shared = FragmentOf(entries[0]).key().Skip(depth);
  for (size_t i = 1; i < entries.size() && !shared.empty(); ++i) {
    if (i + kPrefetchDistance < entries.size()) {
      __builtin_prefetch(FragmentOf(entries[i + kPrefetchDistance]).data() + depth);
    }
    shared = shared.First(CommonPrefix(shared, FragmentOf(entries[i]).key().Skip(depth)));
  }
  return depth + shared.size();
}

void SortBuffer::Sort() {
  const auto sort_entries = [](std::span<Entry> entries) {
    if (std::is_sorted(entries.begin(), entries.end())) return;
    hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());
  };
  const auto fragment_of = [this](Entry entry) { return FragmentOf(entry); };
  const auto tie = [](Entry a, Entry b) { return a.hi == b.hi && (a.lo ^ b.lo) <= kOffsetMask; };

  const std::span<Entry> all(entries_, size());
  std::ranges::reverse(all);
  RemakeEntries(all.first(stale_entries_), shared_prefix_);
  sort_entries(all);

  // Sorted entries still to be searched for ties. A stack, since keys can nest thousands deep.
  struct Pending {
    std::span<Entry> entries;
    size_t depth;
  };
  std::vector<Pending> pending = {{all, shared_prefix_}};
  while (!pending.empty()) {
    auto& [entries, depth] = pending.back();
    const auto first = std::ranges::adjacent_find(entries, tie);
    if (first == entries.end()) {
      pending.pop_back();
      continue;
    }
    const auto end =
        std::find_if_not(first, entries.end(), [&](Entry e) { return tie(e, *first); });
    const std::span<Entry> tied(first, end);
    entries = {end, entries.end()};

    const bool keys_go_on = static_cast<uint8_t>(first->lo >> kOffsetBits) > kEntryKeySize;
    if (keys_go_on && tied.size() > kSmallTie) {
      const size_t next_depth = SharedPrefix(tied, depth + kEntryKeySize);
      RemakeEntries(tied, next_depth);
      sort_entries(tied);
      pending.push_back({tied, next_depth});
    } else if (!std::ranges::is_sorted(tied, std::less(), fragment_of)) {
      std::ranges::sort(tied, std::less(), fragment_of);
    }
  }
}

void SortBuffer::AppendSamples(std::vector<KeySample>& samples) const {
  const size_t wanted = std::max<size_t>(4096, used_ / (64 * kKiB));
  const size_t stride = std::max<size_t>(1, size() / wanted);
  for (size_t i = 0; i < size(); i += stride) {
    const Fragment fragment = (*this)[i];
    samples.push_back({fragment.key(), fragment.size() * std::min(stride, size() - i)});
  }
}

size_t SortBuffer::LowerBound(std::string_view key) const {
  const auto before = [&](Entry entry) { return FragmentOf(entry).key() < key; };
  return std::partition_point(entries_, entries_end_, before) - entries_;
}

Result<std::unique_ptr<RunCursor>> SortBuffer::Open(const KeyRange& range) const {
  return std::make_unique<BufferCursor>(*this, LowerBound(range.start),
                                        range.stop ? LowerBound(*range.stop) : size());
}

}  // namespace hbulk
