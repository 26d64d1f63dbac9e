#pragma once

#include <span>
#include <string>
#include <vector>

#include "job/comparison.h"
#include "snapshot/deletes.h"

namespace hbulk {

inline constexpr size_t kMaxExamples = 10;

// Compares the cells that it is given, A, with those that it reads, B.
class CellComparer final : public CellSink {
 public:
  // `b` must outlive this object.
  CellComparer(std::span<const std::string> families, RangeReader& b, Comparing mode)
      : families_(families.begin(), families.end()), b_(b), mode_(mode) {}

  Status Add(PaddedView row, uint32_t family, std::span<const RowCell> cells) override;

  // Call it after A's last cell.
  Result<Differences> Finish();

 private:
  // B's next cell, or null at its end.
  Result<const Cell*> Peek() {
    if (ahead_.empty() && !ended_) [[unlikely]] {
      ahead_ = TRY(b_.Next());
      ended_ = ahead_.empty();
      matching_row_ = nullptr;
    }
    return ended_ ? nullptr : &ahead_.front();
  }

  int Order(const Cell& a, const Cell& b);
  bool IsExpected(const Cell& a);
  Status Match(const Cell& a);

  // Either may be null.
  void Count(const Cell* a, const Cell* b);
  void EndRow();

  std::vector<Buffer> families_;
  RangeReader& b_;
  const Comparing mode_;
  std::span<const Cell> ahead_;
  bool ended_ = false;
  const char* matching_row_ = nullptr;  // Of B, if known to have A's current row and family.
  Differences found_;

  // The row being counted.
  Buffer row_;
  bool in_a_ = false;
  bool in_b_ = false;
  bool differs_ = false;

  // The last of A's delete markers, and those before it in its row and family.
  std::optional<const char*> marker_family_;
  Buffer marker_row_;
  Buffer marker_qualifier_;
  snapshot::DeletesByTime deletes_;
};

}  // namespace hbulk
