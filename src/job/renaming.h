#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/table.h"
#include "job/schema.h"
#include "snapshot/selection.h"

namespace hbulk {

// The families and columns that a copy's selected cells go to.
struct Renaming {
  struct ColumnRule {
    uint32_t family;  // In the source's descriptor.
    std::string qualifier;
    uint32_t new_family;
    std::string new_qualifier;
  };

  // Sorted. Each has the settings of the first source family whose cells it takes.
  std::vector<FamilySettings> families;

  // For each of the source's families that has cells which no column rule covers.
  std::vector<std::optional<uint32_t>> new_family_of;
  std::vector<ColumnRule> columns;

  // Whether a row's cells may change their order.
  bool reorders = false;

  // Each rule is "OLD=NEW", for two families or two columns.
  static Result<Renaming> Make(std::span<const std::string> rules, const TableDescriptor& source,
                               const snapshot::Selection& selection);

  std::vector<std::string> FamilyNames() const;
};

}  // namespace hbulk
