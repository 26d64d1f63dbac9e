#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "base/table.h"
#include "snapshot/selection.h"

namespace hbulk {

// One item of --select: a family, a column, an expression, or the row key, which sets nothing.
struct SelectItem {
  snapshot::SelectedColumn column;
  std::string expression;
  std::string name;  // Of an expression: the one after AS, or else its text.
};

// A qualifier may hold any character but a comma. So an item that starts with a family is taken for
// an expression only if it ends in AS and a name.
Result<std::vector<SelectItem>> ParseSelectList(std::string_view list,
                                                const TableDescriptor& table);

}  // namespace hbulk
