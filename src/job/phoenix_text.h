#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hbulk/import.h"
#include "job/phoenix_fragments.h"
#include "job/record_mapper.h"
#include "phoenix/text.h"

namespace hbulk {

// For any other target.
Status RefusePhoenixOptions(const ImportOptions& options);

// How records become rows of a Phoenix table.
class PhoenixText {
 public:
  // Puts records into one lane of a sort.
  class Mapper {
   public:
    // The references must outlive this object.
    Mapper(const PhoenixText& text, Sorter& sorter, size_t lane);

    // For a bad record, returns false and sets flaw().
    Result<bool> Add(const Record& record, const FieldMapping& mapping, RecordPlace place);
    const Flaw& flaw() const { return flaw_; }

   private:
    bool Refuse(phoenix::RowFault fault, const Record& record, const FieldMapping& mapping);

    const phoenix::Table& table_;
    std::optional<Buffer> null_;
    phoenix::TextCodec codec_;
    phoenix::Row row_;
    PhoenixFragments fragments_;
    Flaw flaw_;
  };

  // Checks the options. The references must outlive the result.
  static Result<PhoenixText> Make(const phoenix::Table& table, const ImportOptions& options,
                                  RecordOrder order);

  const phoenix::Table& table() const { return table_; }

  // From the names in a header or in --columns.
  Result<FieldMapping> MapNames(std::vector<std::string> names) const;

 private:
  PhoenixText(const phoenix::Table& table, const ImportOptions& options, RecordOrder order,
              phoenix::TextOptions text)
      : table_(table), options_(options), order_(order), text_(std::move(text)) {}

  const phoenix::Table& table_;
  const ImportOptions& options_;
  RecordOrder order_;
  phoenix::TextOptions text_;
};

}  // namespace hbulk
