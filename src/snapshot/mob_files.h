// A MOB family keeps its large values in HFiles of their own, under the same keys. The cell in the
// region is then a tagged reference, whose value is: u32 size of the real value | file name.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>

#include "base/cell.h"
#include "hfile/reader.h"
#include "snapshot/table_files.h"
#include "snapshot/tags.h"

namespace hbulk::snapshot {

inline bool IsMobReference(const Cell& cell) {
  return FindTag(cell.tags, TagType::kMobReference).has_value();
}

// Keeps the MOB files that were used last open. Thread-safe.
class MobFiles {
 public:
  // Both must outlive this object. `meter` counts the bytes read.
  MobFiles(const TableFiles& table, std::atomic<uint64_t>& meter) : table_(table), meter_(meter) {}

  Result<std::shared_ptr<const hfile::Reader>> Open(const Cell& reference);

 private:
  const TableFiles& table_;
  std::atomic<uint64_t>& meter_;
  std::mutex mutex_;
  std::list<std::pair<std::string, std::shared_ptr<const hfile::Reader>>> open_;  // Latest first.
};

// Fetches values, keeping its place in a few files. Not thread-safe.
class MobReader {
 public:
  explicit MobReader(MobFiles& files);
  ~MobReader();

  // Gives `reference` the value and tags that it stands for, valid until the next call. Where HBase
  // may show an empty value for a missing file or cell, this fails.
  Status Resolve(Cell& reference);

 private:
  class Cursor;

  MobFiles& files_;
  std::list<Cursor> cursors_;  // Latest first.
};

}  // namespace hbulk::snapshot
