#pragma once

#include <span>
#include <vector>

#include "base/table.h"
#include "expr/expression.h"
#include "job/declared_type.h"
#include "job/schema.h"

namespace hbulk {

// The parts of a table's rows that expressions use. The row key is input 0, and columns follow in
// the order in which they are first named.
class RowInputs {
 public:
  // Both must outlive this object.
  RowInputs(const TableDescriptor& table, std::span<const DeclaredType> types)
      : table_(table), types_(types) {}

  // `flag` opens the message of a mistake.
  Result<expr::Expression> Compile(std::string_view flag, std::string_view text,
                                   expr::Purpose purpose);

  // As an expr::Lookup.
  Result<expr::Input> Find(const expr::Name& name);

  // Those of the inputs from 1 on.
  const std::vector<ColumnName>& columns() const { return columns_; }

 private:
  Result<expr::Stored> StoredAs(const ColumnName& column) const;

  const TableDescriptor& table_;
  std::span<const DeclaredType> types_;
  std::vector<ColumnName> columns_;
};

}  // namespace hbulk
