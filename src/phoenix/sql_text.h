// The bits of Phoenix's SQL that users type for names, and that its catalog holds.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "phoenix/table.h"

namespace hbulk::phoenix {

struct NamePart {
  std::string text;
  bool quoted = false;

  // In upper case unless quoted.
  std::string Folded() const;
};

// Cuts at any of `separators` outside double quotes. Empty if a part is, or quotes are misplaced.
std::vector<NamePart> SplitName(std::string_view name, std::string_view separators);

// `sales.orders` is SALES.ORDERS, and `"sales".orders` is sales.ORDERS.
std::optional<TableId> ParseTableName(std::string_view name);

// The value of a literal, an ARRAY of them, or TO_DATE and its like. Empty for anything else.
std::optional<Buffer> EvaluateConstant(std::string_view sql, const Type& type);

// What follows WHERE in a view's statement, if anything.
std::string WhereOf(std::string_view view_statement);

// If the view's `where` is only ANDs of `column = constant` and `column IS NULL`, gives its columns
// those constants. Otherwise changes nothing, and returns false.
bool SetConstants(Table& view);

}  // namespace hbulk::phoenix
