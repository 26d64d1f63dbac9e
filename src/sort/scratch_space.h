#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "fs/scoped_directory.h"

namespace hbulk {

// The directories that a job's sorts spill to, and the cap on all their files together. Creates
// nothing until it is needed, and leaves nothing. Thread-safe.
class ScratchSpace {
 public:
  // A place for one file. Destroying it removes the file and frees its bytes.
  class File {
   public:
    File(ScratchSpace& space, size_t directory, Location location)
        : space_(space), directory_(directory), location_(std::move(location)) {}
    File(const File&) = delete;
    ~File();

    const Location& location() const { return location_; }

    // Call it before writing that many more bytes. Fails, as kOverBudget, if they do not fit.
    Status Grow(uint64_t bytes);

   private:
    ScratchSpace& space_;
    size_t directory_;
    Location location_;
    uint64_t size_ = 0;
  };

  // With no `limit`, disks are filled to at most 90%, past which YARN retires them, and a disk that
  // also holds `output` to half of that.
  ScratchSpace(const std::vector<Location>& directories, std::optional<uint64_t> limit,
               const std::optional<Location>& output = std::nullopt);

  uint64_t limit() const { return limit_; }
  uint64_t peak() const { return peak_; }

  Result<std::unique_ptr<File>> NewFile();
  Failure Full() const;

 private:
  struct Directory {
    Location parent;
    uint64_t room;
    uint64_t used = 0;
    uint64_t files = 0;
    std::optional<ScopedDirectory> own;
  };

  std::mutex mutex_;
  std::vector<Directory> directories_;
  uint64_t limit_ = 0;
  uint64_t used_ = 0;
  uint64_t peak_ = 0;
};

}  // namespace hbulk
