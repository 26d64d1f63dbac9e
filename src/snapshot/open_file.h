#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "hfile/reader.h"
#include "snapshot/selection.h"
#include "snapshot/table_files.h"

namespace hbulk::snapshot {

// A store file as its region sees it.
struct OpenFile {
  // Of equal keys with equal sequence ids, HBase shows that from the file of higher rank: by
  // sequence id, then smaller size, then time of bulk load, then name.
  using Rank = std::tuple<int64_t, int64_t, int64_t, std::string>;

  // `meter` counts the bytes read, and must outlive the result.
  static Result<std::shared_ptr<const OpenFile>> Open(const StoreFile& file, size_t family,
                                                      std::atomic<uint64_t>& meter);

  hfile::Reader reader;
  size_t family = 0;  // Its place in the table's descriptor.
  Rank rank;
  std::optional<uint64_t> sequence_id;  // A bulk load's, which replaces those of the cells.
  RowRange half;                        // The rows that count; all, unless it is half a file.
  double expansion = 1;                 // From stored to raw bytes, on average.

  // From the first to the last of the file's rows that count. Needs reader.cells() > 0.
  RowRange Rows() const;

  // Estimates of the memory that it takes to walk the index, and to decode a block of that size.
  // Only a block's header has its raw size.
  uint64_t IndexMemory() const;
  uint64_t BlockMemory(uint64_t stored_size, std::optional<uint64_t> raw_size = {}) const;
};

// The first row that sorts after `row`.
inline std::string RowAfter(std::string_view row) { return std::string(row) + '\0'; }

}  // namespace hbulk::snapshot
