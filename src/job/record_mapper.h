#pragma once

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

// What is wrong with the quoting or encoding of any record, a header too.
std::optional<Flaw> FindTextFlaw(const Record& record, bool check_utf8);

// Only delimiters and spaces, as a spreadsheet saves an empty row.
bool IsBlank(const Record& record);

// Turns records into fragments. Not thread-safe.
class RecordMapper {
 public:
  RecordMapper(const ImportOptions& options, RecordOrder order);

  static size_t MaxFragmentSize(const Record& record, const FieldMapping& mapping) {
    constexpr size_t kTtlTagSize = 11;
    const size_t cells = mapping.cell_fields.size();
    return FragmentWriter::MaxSize(record.text.size() + cells * kTtlTagSize, cells);
  }

  // Writes the fragment at `out`. For a bad record, returns a null one and sets flaw().
  Fragment Map(const Record& record, const FieldMapping& mapping, RecordPlace place, char* out);

  const Flaw& flaw() const { return flaw_; }

 private:
  bool IsNull(const Field& field) const {
    return null_ && field.bare && Equal(field.value, null_->view());
  }
  Fragment Refuse(std::string reason, std::string advice = "");
  Fragment RefuseShape(const Record& record, const FieldMapping& mapping);
  void AddCellsWithCare(const Record& record, const FieldMapping& mapping, FragmentWriter& writer);

  RecordOrder order_;
  std::optional<Buffer> null_;
  Nulls nulls_;
  Buffer tags_;
  Flaw flaw_;
};

}  // namespace hbulk
