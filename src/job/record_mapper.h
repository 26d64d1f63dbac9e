#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "hbulk/import.h"
#include "job/field_mapping.h"
#include "job/schema.h"
#include "sort/fragment.h"
#include "text/tokenizer.h"

namespace hbulk {

// Why a record cannot be stored.
struct Flaw {
  std::string reason;
  std::string advice;  // A remedy other than --rejects, if there is one.
};

inline constexpr std::string_view kNullKey = "the row key is NULL";

// What is wrong with the quoting or encoding of any record, a header too.
std::optional<Flaw> FindTextFlaw(const Record& record, bool check_utf8);

// Only delimiters and spaces, as a spreadsheet saves an empty row.
bool IsBlank(const Record& record);

// Whether the record has the mapping's fields, with nothing in the unnamed ones; and if not, why.
inline bool HasShape(const Record& record, const FieldMapping& mapping) {
  const auto is_empty = [&](uint32_t field) { return record.fields[field].value.empty(); };
  return record.fields.size() == mapping.names.size() &&
         std::ranges::all_of(mapping.unnamed_fields, is_empty);
}
Flaw ShapeFlaw(const Record& record, const FieldMapping& mapping);

// Turns records into fragments. Not thread-safe.
class RecordMapper {
 public:
  RecordMapper(const ImportOptions& options, RecordOrder order);

  // A key that is not one of the fields needs its size on top.
  static size_t MaxFragmentSize(const Record& record, const FieldMapping& mapping) {
    constexpr size_t kTtlTagSize = 11;
    const size_t cells = mapping.cell_fields.size();
    return FragmentWriter::MaxSize(record.text.size() + cells * kTtlTagSize, cells);
  }

  // Writes the fragment at `out`. For a bad record, returns a null one and sets flaw().
  Fragment Map(const Record& record, const FieldMapping& mapping, RecordPlace place, char* out);

  // The same with a computed key.
  Fragment Map(const Record& record, PaddedView key, const FieldMapping& mapping, RecordPlace place,
               char* out);

  const Flaw& flaw() const { return flaw_; }

  bool IsNull(const Field& field) const {
    return null_ && field.bare && Equal(field.value, null_->view());
  }

 private:
  Fragment Refuse(std::string reason, std::string advice = "");
  Fragment RefuseShape(const Record& record, const FieldMapping& mapping, PaddedView key);
  void AddCellsWithCare(const Record& record, const FieldMapping& mapping, FragmentWriter& writer);

  RecordOrder order_;
  std::optional<Buffer> null_;
  Nulls nulls_;
  Buffer tags_;
  Flaw flaw_;
};

}  // namespace hbulk
