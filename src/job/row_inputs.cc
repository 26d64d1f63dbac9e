#include "job/row_inputs.h"

#include <algorithm>
#include <functional>

#include "base/escape.h"

namespace hbulk {

Result<expr::Stored> RowInputs::StoredAs(const ColumnName& column) const {
  using enum output::ValueType;
  switch (DeclaredTypeOf(types_, column.family, column.qualifier)) {
    case kUndeclared:
    case kBinary:
    case kVerbatim:
      return expr::Stored::kBinary;
    case kString:
      return expr::Stored::kString;
    case kShort:
      return expr::Stored::kShort;
    case kInt:
      return expr::Stored::kInt;
    case kLong:
      return expr::Stored::kLong;
    case kFloat:
      return expr::Stored::kFloat;
    case kDouble:
      return expr::Stored::kDouble;
    case kBoolean:
      return expr::Stored::kBoolean;
    case kDecimal:
      break;
  }
  return Fail(ErrorCode::kUsage, "an expression cannot use a column of the type decimal");
}

Result<expr::Input> RowInputs::Find(const expr::Name& name) {
  if (!name.family && DeclaredType{name.name}.IsFor("", "")) {
    return expr::Input{0, TRY(StoredAs({}))};
  }
  if (!name.family && table_.families.size() != 1) {
    return Fail(ErrorCode::kUsage, "{} needs its family", Quoted(name.name))
        .Advise("Write a column as FAMILY:QUALIFIER, the row key as key, and text in quotes.");
  }
  const ColumnName column{name.family ? *name.family : table_.families[0].name, name.name};
  TRY(table_.Family(column.family, ErrorCode::kUsage));
  const size_t index = std::ranges::find(columns_, column) - columns_.begin();
  if (index == columns_.size()) columns_.push_back(column);
  return expr::Input{1 + index, TRY(StoredAs(column))};
}

Result<expr::Expression> RowInputs::Compile(std::string_view flag, std::string_view text,
                                            expr::Purpose purpose) {
  auto compiled = expr::Expression::Compile(text, purpose, std::bind_front(&RowInputs::Find, this));
  if (!compiled) return Failure(compiled.error()).At("{}", flag);
  return compiled;
}

}  // namespace hbulk
