// The columns of a row-shaped format. The row key's is named "key", and each other one
// "family:qualifier". So no two names collide, and none depends on what else the table holds.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "job/declared_type.h"
#include "job/scan_survey.h"
#include "output/column.h"
#include "snapshot/selection.h"

namespace hbulk {

// Whether `selected` names every column, so that none is left to find.
bool NamesAllColumns(std::span<const snapshot::SelectedColumn> selected);

// Selected columns come in the order given, and a whole family's in HBase's order. A column that
// is undeclared and was not text becomes binary. Fails, as kUsage, if a type is for no column.
Result<output::RowShape> MakeShape(std::span<const snapshot::SelectedColumn> selected,
                                   const Survey& survey, std::span<const DeclaredType> types);

}  // namespace hbulk
