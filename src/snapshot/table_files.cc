#include "snapshot/table_files.h"

#include <fmt/ranges.h>

#include <atomic>
#include <mutex>
#include <ranges>
#include <span>

#include "base/escape.h"
#include "base/machine.h"
#include "fs/local.h"
#include "snapshot/root_layout.h"

namespace hbulk::snapshot {
namespace {

template <typename T>
bool IsMissing(const Result<T>& result) {
  return !result && result.error().code == ErrorCode::kNotFound;
}

std::string UrlOf(const Location& place) { return Printable(place.Url()); }

Failure Missing(std::span<const Location> places) {
  Failure failure = Fail(ErrorCode::kNotFound, "{} is missing", UrlOf(places.front()));
  if (places.size() == 1) return failure;
  return std::move(failure).Advise(
      "Nor is it at {}.\nIts snapshot may have expired or been deleted, or be an incomplete copy.",
      fmt::join(places.subspan(1) | std::views::transform(UrlOf), "\nor "));
}

// Counts a local file among those that keep their descriptor, if half of the limit allows.
class DescriptorClaim {
 public:
  explicit DescriptorClaim(const Location& place)
      : local_(place.fs == LocalFileSystem()), granted_(!local_ || claims++ < OpenFileLimit() / 2) {
    if (!granted_) --claims;
  }
  DescriptorClaim(const DescriptorClaim&) = delete;
  ~DescriptorClaim() {
    if (local_ && granted_) --claims;
  }

  bool granted() const { return granted_; }

 private:
  static inline std::atomic<size_t> claims = 0;
  const bool local_;
  const bool granted_;
};

// On HDFS each read names its file anew, so a compaction can take it from under a reader. The same
// goes for a local file that has no descriptor of its own, and is opened for each read.
class MovingFile final : public ReadableFile {
 public:
  MovingFile(std::span<const Location> places, std::unique_ptr<ReadableFile> at_first_place)
      : places_(places.begin(), places.end()),
        claim_(places.front()),
        current_(Hold(0, std::move(at_first_place))) {}

  Status ReadAt(uint64_t offset, std::span<char> out) override {
    for (Handle handle = Current();; handle = TRY(MoveOn(handle.place))) {
      Status status = ReadAt(handle, offset, out);
      if (status) seen_ = true;
      // Until it is first seen, the search is the opener's, who names the file by its place.
      if (!IsMissing(status) || !seen_) return status;
    }
  }

 private:
  struct Handle {
    size_t place;
    std::shared_ptr<ReadableFile> file;  // Null without a claim.
  };

  Handle Hold(size_t place, std::unique_ptr<ReadableFile> file) const {
    return {place, claim_.granted() ? std::move(file) : nullptr};
  }

  Status ReadAt(const Handle& handle, uint64_t offset, std::span<char> out) const {
    if (handle.file) return handle.file->ReadAt(offset, out);
    const Location& place = places_[handle.place];
    return TRY(place.fs->Open(place.path))->ReadAt(offset, out);
  }

  Handle Current() {
    const std::scoped_lock lock(mutex_);
    return current_;
  }

  Result<Handle> MoveOn(size_t from) {
    const std::scoped_lock lock(mutex_);
    if (current_.place > from) return current_;  // Another thread was quicker.
    for (size_t place = from + 1; place < places_.size(); ++place) {
      auto file = places_[place].fs->Open(places_[place].path);
      if (!IsMissing(file)) return current_ = Hold(place, TRY(std::move(file)));
    }
    return Missing(places_);
  }

  const std::vector<Location> places_;
  const DescriptorClaim claim_;
  std::atomic<bool> seen_ = false;
  std::mutex mutex_;
  Handle current_;
};

// The first result of `attempt(the places left)` that is not kNotFound.
template <typename Attempt>
auto Search(std::span<const Location> places, Attempt attempt) -> decltype(attempt(places)) {
  for (size_t first = 0; first < places.size(); ++first) {
    auto result = attempt(places.subspan(first));
    if (!IsMissing(result)) return result;
  }
  return Missing(places);
}

Result<uint64_t> SizeAt(const Location& place) {
  const std::optional<FileStatus> status = TRY(place.fs->Stat(place.path));
  if (!status) return Missing({&place, 1});
  return status->size;
}

Result<hfile::Reader> OpenAtFirst(std::span<const Location> places, uint64_t recorded_size) {
  const Location& place = places.front();
  const uint64_t size = recorded_size != 0 ? recorded_size : TRY(SizeAt(place));
  auto file = std::make_unique<MovingFile>(places, TRY(place.fs->Open(place.path)));
  auto reader = hfile::Reader::Open({.file = std::move(file),
                                     .url = UrlOf(place),
                                     .size = size,
                                     .good_read_size = place.fs->GoodReadSize()});
  if (reader || IsMissing(reader)) return reader;
  // A wrong length shows as a missing trailer, so it is worth a round trip only now.
  const uint64_t actual = SizeAt(place).value_or(size);
  if (actual == size) return reader;
  return Fail(ErrorCode::kCorrupt, "{}: at byte {}: the file ends, but should have {} bytes",
              UrlOf(place), actual, size)
      .Advise("If it is a copy, copy it again.");
}

uint64_t FootprintOf(const std::vector<StoreFile>& files) {
  constexpr size_t kAllocationOverhead = 16;
  uint64_t memory = files.capacity() * sizeof(StoreFile);
  for (const StoreFile& file : files) {
    memory += file.name.capacity() + file.split_row.capacity() + 2 * kAllocationOverhead;
    for (const Location& place : file.places)
      memory += sizeof(place) + place.path.capacity() + kAllocationOverhead;
  }
  return memory;
}

}  // namespace

uint64_t TableFiles::Footprint() const {
  uint64_t memory = FootprintOf(mob_files) + regions.capacity() * sizeof(RegionFiles);
  for (const RegionFiles& region : regions) {
    memory += region.name.capacity() + region.start_row.capacity() + region.stop_row.capacity();
    for (const std::vector<StoreFile>& store : region.stores) memory += FootprintOf(store);
  }
  return memory;
}

Result<hfile::Reader> OpenStoreFile(const StoreFile& file) {
  return Search(file.places, [&](auto places) { return OpenAtFirst(places, file.size); });
}

Result<uint64_t> SizeOf(const StoreFile& file) {
  if (file.size != 0) return file.size;
  return Search(file.places, [](auto places) { return SizeAt(places.front()); });
}

Result<StoreFile> FindMobFile(const TableFiles& table, std::string_view family,
                              std::string_view owner, std::string_view name) {
  if (!table.root) {
    return Fail(ErrorCode::kUnsupported, "family {} keeps values in the MOB file {}",
                Quoted(family), Quoted(name))
        .Advise("A path does not lead to those. Read the table, or a snapshot of it.");
  }
  const auto holder = owner.empty() ? table.descriptor.name : TableName::Parse(owner);
  if (!holder) return Fail(ErrorCode::kCorrupt, "a MOB cell names the table {}", Quoted(owner));
  return StoreFile{.name = std::string(name),
                   .places = TRY(StoreAddress::OfMob(*table.root, *holder, family).Places(name))};
}

}  // namespace hbulk::snapshot
