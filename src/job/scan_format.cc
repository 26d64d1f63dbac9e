#include "job/scan_format.h"

#include <fmt/compile.h>

#include "base/escape.h"

namespace hbulk {

void CellsFormatter::SetRowAndFamily(const Cell& cell) {
  row_.Assign(cell.row);
  family_.Assign(cell.family);
  head_.Clear();
  char* out = head_.Room(kEscapeSize * (cell.row.size() + cell.family.size()) + 2);
  out = StoreBig(StoreBinary(out, cell.row), '\t');
  head_.Commit(StoreBig(StoreBinary(out, cell.family), '\t'));
}

void CellsFormatter::SetTimestampAndType(const Cell& cell) {
  constexpr size_t kLongest = 64;
  timestamp_ = cell.timestamp;
  type_ = cell.type;
  middle_.Clear();
  middle_.Commit(fmt::format_to(middle_.Room(kLongest), FMT_COMPILE("\t{}\t{}\t"), cell.timestamp,
                                NameOf(cell.type)));
}

bool CellsFormatter::Append(std::span<const Cell> cells, Buffer& out) {
  for (const Cell& cell : cells) {
    const bool new_row = rows_ == 0 || !Equal(cell.row, row_.view());
    if (new_row) {
      if (rows_ == max_rows_) return false;
      ++rows_;
    }
    if (new_row || !Equal(cell.family, family_.view())) SetRowAndFamily(cell);
    if (cell.timestamp != timestamp_ || cell.type != type_) SetTimestampAndType(cell);

    char* end = out.Room(head_.size() + middle_.size() + 1 +
                         kEscapeSize * (cell.qualifier.size() + cell.value.size()));
    end = StoreBinary(StorePadded(end, head_.view()), cell.qualifier);
    end = StoreBinary(StorePadded(end, middle_.view()), cell.value);
    out.Commit(StoreBig(end, '\n'));
    ++cells_;
  }
  return true;
}

}  // namespace hbulk
