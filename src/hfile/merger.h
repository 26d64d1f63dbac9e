#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/cell.h"
#include "fs/location.h"

namespace hbulk::hfile {

struct MergeInput {
  Location location;
  uint64_t size = 0;
  std::string first_row;
};

// The cells of many files, of any families, in HBase's order. Among equal keys the higher
// sequence id comes first, and then the earlier input. A file is open only while the merge is
// between its first and last row. Not thread-safe.
class Merger {
 public:
  explicit Merger(std::vector<MergeInput> inputs);
  ~Merger();

  // The next few cells, valid until the next call; none at the end.
  Result<std::span<const Cell>> Next();

  // How many of the inputs' bytes the merge has passed.
  uint64_t bytes_passed() const { return bytes_passed_; }

 private:
  struct Cursor;

  Status OpenNext();
  Status Advance(std::unique_ptr<Cursor> cursor);

  std::vector<MergeInput> inputs_;
  std::vector<size_t> waiting_;  // The input with the lowest first row is last.
  std::vector<std::unique_ptr<Cursor>> heap_;
  std::unique_ptr<Cursor> lent_;  // The one whose cells the caller holds.
  uint64_t bytes_passed_ = 0;
};

}  // namespace hbulk::hfile
