#include "sort/spilled_run.h"

#include <lz4.h>

#include <algorithm>

#include "base/checksum.h"

namespace hbulk {
namespace {

// Small, because each slice of a merge reads one block of every run in vain.
constexpr size_t kBlockSize = 32 * kKiB;
constexpr size_t kHeaderSize = 3 * sizeof(uint32_t);
constexpr size_t kWriteSize = 512 * kKiB;
constexpr size_t kReadSize = 128 * kKiB;
// A sixth less time than LZ4's default, for 8% more bytes.
constexpr int kAcceleration = 4;

uint32_t Crc(const char* bytes, size_t size) {
  return Checksum(ChecksumType::kCrc32c, {bytes, size});
}

class FileCursor final : public RunCursor {
 public:
  FileCursor(ReadableFile& file, const Location& location, const KeyRange& range, uint64_t offset,
             uint64_t end, size_t max_block_size)
      : file_(file),
        location_(location),
        range_(range),
        offset_(offset),
        end_(end),
        max_block_size_(max_block_size) {}

  Result<std::span<const Fragment>> Next() override {
    raw_.swap(previous_raw_);
    while (offset_ < end_) {
      TRY(ReadBlock());
      const auto key = [](Fragment fragment) -> std::string_view { return fragment.key(); };
      const auto first = std::ranges::lower_bound(fragments_, range_.start, {}, key);
      auto last = fragments_.end();
      if (range_.stop && fragments_.back().key() >= *range_.stop) {
        last = std::ranges::lower_bound(fragments_, *range_.stop, {}, key);
        offset_ = end_;
      }
      if (first < last) return std::span(first, last);
    }
    return {};
  }

 private:
  // Makes `size` bytes from `offset_` available.
  Result<const char*> Peek(size_t size) {
    if (size > end_ - offset_) return Damaged();
    if (offset_ + size > window_offset_ + window_.size()) {
      const size_t kept = window_.empty() ? 0 : window_offset_ + window_.size() - offset_;
      if (kept > 0) std::memmove(window_.data(), window_.data() + window_.size() - kept, kept);
      window_.Truncate(kept);
      window_offset_ = offset_;
      const size_t count = std::min<uint64_t>(std::max(size, kReadSize), end_ - offset_) - kept;
      TRY(file_.ReadAt(offset_ + kept, {window_.Extend(count), count}));
      file_.Release(offset_, kept + count);
    }
    return window_.data() + (offset_ - window_offset_);
  }

  Status ReadBlock() {
    const char* header = TRY(Peek(kHeaderSize));
    const auto size = LoadLittle<int32_t>(header);
    const auto raw_size = LoadLittle<int32_t>(header + sizeof(uint32_t));
    const auto crc = LoadLittle<uint32_t>(header + 2 * sizeof(uint32_t));
    const int max_raw_size = static_cast<int>(max_block_size_);
    if (raw_size <= 0 || raw_size > max_raw_size || size <= 0 ||
        size > LZ4_compressBound(raw_size)) {
      return Damaged();
    }
    const char* compressed = TRY(Peek(kHeaderSize + size)) + kHeaderSize;
    raw_.Clear();
    char* const raw = raw_.Extend(raw_size);
    if (Crc(compressed, size) != crc ||
        LZ4_decompress_safe(compressed, raw, size, raw_size) != raw_size) {
      return Damaged();
    }
    offset_ += kHeaderSize + size;

    fragments_.clear();
    for (const char* at = raw; at < raw + raw_size; at += fragments_.back().size()) {
      fragments_.emplace_back(at);
    }
    return {};
  }

  Failure Damaged() const {
    return Fail(ErrorCode::kCorrupt, "scratch file {} is damaged at byte {}", location_.Url(),
                offset_)
        .Advise("Check that disk, or choose another with --spill-dir.");
  }

  ReadableFile& file_;
  const Location& location_;
  const KeyRange& range_;
  uint64_t offset_;
  uint64_t end_;
  size_t max_block_size_;

  Buffer window_;
  uint64_t window_offset_ = 0;
  Buffer raw_;
  Buffer previous_raw_;
  std::vector<Fragment> fragments_;
};

}  // namespace

void SpilledRun::AddBlock(PaddedView raw, Buffer& out) {
  index_.AddBlock(Fragment(raw.data()).key(), file_size_, raw_size_);
  const int raw_size = static_cast<int>(raw.size());
  const int room = LZ4_compressBound(raw_size);
  char* const header = out.Room(kHeaderSize + room);
  char* const compressed = header + kHeaderSize;
  const int size = LZ4_compress_fast(raw.data(), compressed, raw_size, room, kAcceleration);
  StoreLittle(StoreLittle(StoreLittle(header, size), raw_size), Crc(compressed, size));
  out.Commit(compressed + size);
  file_size_ += kHeaderSize + size;
  raw_size_ += raw.size();
  max_block_size_ = std::max(max_block_size_, raw.size());
}

Result<std::unique_ptr<SpilledRun>> SpilledRun::Write(Merger& fragments,
                                                      std::unique_ptr<ScratchSpace::File> place,
                                                      size_t max_index_size,
                                                      const JobMonitor& monitor) {
  std::unique_ptr<SpilledRun> run(new SpilledRun());
  run->place_ = std::move(place);
  const Location& location = run->place_->location();
  const auto file = TRY(location.fs->Create(location.path, Durability::kScratch));
  Buffer raw;
  Buffer out;
  for (Fragment fragment = fragments.Next(); fragment;) {
    raw.Append(fragment.bytes());
    const Fragment next = fragments.Next();
    if (!next) run->last_key_ = fragment.key();
    if (!next || raw.size() >= kBlockSize) {
      run->AddBlock(raw.view(), out);
      raw.Clear();
      if (run->index_.Footprint() > max_index_size) run->index_.Thin();
    }
    if (!next || out.size() >= kWriteSize) {
      TRY(monitor.CheckCancelled());
      TRY(run->place_->Grow(out.size()));
      TRY(file->Append(out.view()));
      out.Clear();
    }
    fragment = next;
  }
  TRY(fragments.status());
  TRY(file->Close());
  return run;
}

Result<double> SpilledRun::EstimateCompression(const Run& run) {
  const KeyRange everything;
  Merger fragments = TRY(Merger::Open({&run}, everything));
  SpilledRun trial;
  Buffer raw;
  Buffer out;
  for (Fragment fragment = fragments.Next(); fragment && out.size() < kWriteSize;) {
    raw.Append(fragment.bytes());
    fragment = fragments.Next();
    if (fragment && raw.size() < kBlockSize) continue;
    trial.AddBlock(raw.view(), out);
    raw.Clear();
  }
  TRY(fragments.status());
  return static_cast<double>(trial.file_size_) / static_cast<double>(trial.raw_size_);
}

size_t SpilledRun::CursorSize() const {
  // The window, this block and the last, and the list of fragments.
  return std::max(kReadSize, max_block_size_) + 2 * max_block_size_ + kBlockSize;
}

Result<std::unique_ptr<RunCursor>> SpilledRun::Open(const KeyRange& range) const {
  const std::scoped_lock lock(mutex_);
  const Location& location = place_->location();
  if (!file_) file_ = TRY(location.fs->Open(location.path));
  return std::make_unique<FileCursor>(*file_, location, range, index_.StartOf(range),
                                      index_.EndOf(range, file_size_), max_block_size_);
}

}  // namespace hbulk
