// A run in a scratch file: blocks of whole fragments, each
//
//   u32 compressed size | u32 raw size | u32 CRC32C of the compressed bytes | LZ4 block
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "hbulk/monitor.h"
#include "sort/merger.h"
#include "sort/run.h"
#include "sort/run_index.h"
#include "sort/scratch_space.h"

namespace hbulk {

class SpilledRun final : public Run {
 public:
  // Writes all that `fragments` yields, which must be something, to a new file.
  static Result<std::unique_ptr<SpilledRun>> Write(Merger& fragments,
                                                   std::unique_ptr<ScratchSpace::File> place,
                                                   size_t max_index_size,
                                                   const JobMonitor& monitor);

  // About what share of their bytes such fragments take in a file.
  static Result<double> EstimateCompression(const Run& run);

  uint64_t file_size() const { return file_size_; }
  RunIndex& index() { return index_; }

  // The most memory that one cursor takes.
  size_t CursorSize() const;

  std::string_view first_key() const override { return index_.first_key(); }
  std::string_view last_key() const override { return last_key_; }
  uint64_t bytes() const override { return raw_size_; }
  uint64_t seek_cost() const override { return raw_size_ / index_.entries(); }
  void AppendSamples(std::vector<KeySample>& samples) const override {
    index_.AppendSamples(raw_size_, samples);
  }
  Result<std::unique_ptr<RunCursor>> Open(const KeyRange& range) const override;

 private:
  SpilledRun() = default;

  void AddBlock(PaddedView raw, Buffer& out);

  std::unique_ptr<ScratchSpace::File> place_;
  RunIndex index_;
  std::string last_key_;
  uint64_t file_size_ = 0;
  uint64_t raw_size_ = 0;
  size_t max_block_size_ = 0;

  // Opened by the first cursor and shared, so that descriptors do not multiply with threads.
  mutable std::mutex mutex_;
  mutable std::unique_ptr<ReadableFile> file_;
};

}  // namespace hbulk
