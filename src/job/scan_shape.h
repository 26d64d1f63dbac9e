// The columns of a row-shaped format. The row key's is named "key", and each other stored one
// "family:qualifier". So no two such names collide, and none depends on what else the table holds.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "job/declared_type.h"
#include "job/scan_survey.h"
#include "job/schema.h"
#include "job/select_list.h"
#include "output/column.h"

namespace hbulk {

// What --select and --type say of the columns, before any row is read.
class ShapePlan {
 public:
  static Result<ShapePlan> Make(std::string_view select, const TableDescriptor& table,
                                std::vector<DeclaredType> types);

  // The selected columns, and those that the expressions use. With none, all are read.
  std::vector<snapshot::SelectedColumn> ToRead() const;

  bool NeedsOnlyKeys() const { return !items_.empty() && ToRead().empty(); }

  // If so, no column is left to find.
  bool NamesAllColumns() const;

  // Items come in the order given, and a whole family's columns in HBase's order. A column that is
  // undeclared and was not text becomes binary. Fails, as kUsage, if a type is for no column here
  // or in `used_elsewhere`.
  Result<output::RowShape> MakeShape(Survey survey,
                                     std::span<const ColumnName> used_elsewhere) const;

 private:
  struct Item {
    snapshot::SelectedColumn column;
    std::optional<output::ColumnSpec> computed;
  };

  std::vector<Item> items_;
  std::vector<ColumnName> inputs_;  // As in RowInputs.
  std::vector<DeclaredType> types_;
};

}  // namespace hbulk
