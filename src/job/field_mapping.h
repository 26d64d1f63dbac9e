#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "expr/expression.h"
#include "hbulk/import.h"
#include "job/schema.h"

namespace hbulk {

// What each field of a record becomes.
struct FieldMapping {
  std::vector<std::string> names;

  // The row key is one field, or else an expression.
  std::optional<size_t> key;
  std::optional<expr::Expression> key_expression;
  std::vector<uint32_t> key_inputs;  // The field in each of its slots.

  std::optional<size_t> timestamp;
  std::optional<size_t> ttl;
  std::vector<uint32_t> unnamed_fields;  // As after a trailing delimiter. They must be empty.

  std::vector<ColumnName> columns;    // Sorted.
  std::vector<uint32_t> cell_fields;  // The field of each.

  // For a Phoenix table, in place of the key and those columns.
  struct TypedField {
    uint32_t field;
    uint32_t column;
  };
  std::vector<TypedField> typed_fields;

  // From the names in a header or, if options.columns is set, in that list. `sole_family` is the
  // target's only family, if it has just one.
  static Result<FieldMapping> Make(std::vector<std::string> names, const MappingOptions& options,
                                   std::string_view sole_family);
};

}  // namespace hbulk
