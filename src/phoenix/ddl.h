// The statements that would make a table again. Names are quoted, and there is no semicolon.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "phoenix/table.h"

namespace hbulk::phoenix {

// For a table, view or index, then its own indexes, then those of `views` that no tenant owns.
// `descriptor` is that of its HBase table.
std::vector<std::string> CreateStatements(const Table& table, const TableDescriptor& descriptor,
                                          std::span<const Table> views = {});

struct PlainColumn {
  std::string family;
  std::string qualifier;
  bool is_text = true;
};

// The view that lets SQL read a plain HBase table. Columns that SQL cannot name are left out,
// each with a comment.
std::string CreateViewOfPlainTable(const TableDescriptor& table, bool key_is_text,
                                   std::span<const PlainColumn> columns);

}  // namespace hbulk::phoenix
