#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "fs/location.h"
#include "hfile/writer.h"
#include "job/manifest.h"

namespace hbulk {

// Writes one region's files for one family, as `directory`/family/RANDOM, starting another at a
// row boundary when one reaches `max_file_size`. Creates nothing until it has blocks. The family's
// directory is made on demand. Not thread-safe.
class FamilyWriter {
 public:
  FamilyWriter(const Location& directory, const hfile::Layout& layout, uint64_t max_file_size);

  // Writes and clears the batch.
  Status Append(hfile::BlockBatch& batch);

  // Closes the open file, and adds all files written to `manifest`.
  Status Finish(Manifest& manifest);

 private:
  Status OpenFile();
  Status CloseFile();

  Location directory_;
  hfile::Layout layout_;
  uint64_t max_file_size_;
  std::unique_ptr<hfile::Writer> writer_;
  std::string name_;
  Manifest finished_;
};

}  // namespace hbulk
