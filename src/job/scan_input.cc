#include "job/scan_input.h"

#include <algorithm>

#include "base/escape.h"
#include "job/row_inputs.h"
#include "job/selection.h"

namespace hbulk {

Result<ScanInput> ScanInput::Make(const SelectionOptions& options,
                                  const snapshot::TableFiles& table,
                                  const snapshot::ScanBudget& budget, Resolver& resolver,
                                  JobMonitor& monitor, std::string_view key) {
  ScanInput input{.table = table,
                  .selection = TRY(MakeSelection(options, table, resolver)),
                  .budget = budget,
                  .limit = options.limit,
                  .monitor = monitor};
  RowExpressions& expressions = input.expressions;
  const std::vector<DeclaredType> types = TRY(ParseDeclaredTypes(options.types));
  RowInputs inputs(table.descriptor, types);
  if (!options.where.empty()) {
    expressions.where = TRY(inputs.Compile("--where", options.where, expr::Purpose::kCondition));
  }
  if (!key.empty()) expressions.key = TRY(inputs.Compile("--key", key, expr::Purpose::kKey));
  expressions.columns = inputs.columns();
  if (options.raw && !expressions.columns.empty()) {
    return Fail(ErrorCode::kUsage, "with --raw an expression can use only key, and not {}",
                Quoted(expressions.columns[0].ToString()))
        .Advise("Raw cells include deleted ones, so a column has no one value.");
  }
  return input;
}

bool IsSelected(const snapshot::Selection& selection, const ColumnName& column) {
  return selection.columns.empty() ||
         std::ranges::any_of(selection.columns, [&](const snapshot::SelectedColumn& selected) {
           return selected.family == column.family &&
                  selected.qualifier.value_or(column.qualifier) == column.qualifier;
         });
}

snapshot::Selection ScanInput::ToRead() const {
  snapshot::Selection wider = selection;
  for (const ColumnName& column : expressions.columns) {
    if (!IsSelected(selection, column)) wider.columns.push_back({column.family, column.qualifier});
  }
  return wider;
}

size_t ScanInput::GatheringSize() const {
  return expressions.empty() ? 0 : std::min(budget.memory / budget.threads / 4, 64 * kMiB);
}

snapshot::ScanBudget ScanInput::ForScanners() const {
  snapshot::ScanBudget rest = budget;
  rest.memory -= budget.threads * GatheringSize();
  return rest;
}

}  // namespace hbulk
