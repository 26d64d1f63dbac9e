// SYSTEM.CATALOG's rows. Each key is tenant, schema, table, column and family, joined by 00.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "phoenix/table.h"

namespace hbulk::phoenix {

struct CatalogCell {
  std::string row;
  std::string qualifier;
  int64_t timestamp = 0;
  std::string value;
};

// The newest visible cells of family 0, in order, from `start` to just before `stop`. An empty
// bound is no bound, and an empty qualifier means all.
using CatalogScan = std::function<Result<std::vector<CatalogCell>>(
    const std::string& start, const std::string& stop, const std::string& qualifier)>;

enum class Link : uint8_t { kNone, kIndex, kPhysical, kParent, kChild, kDroppedColumn };

struct CatalogRow {
  TableId table;
  std::string column;
  std::string family;  // Or the target of a link.
  int64_t changed_millis = 0;
  std::map<std::string, std::string, std::less<>> cells;  // None is empty.

  // Each is empty, or false, for NULL.
  std::string Text(std::string_view name) const;
  std::optional<int32_t> Integer(std::string_view name) const;  // Signed, of any width.
  uint8_t Byte(std::string_view name) const;
  bool Flag(std::string_view name) const { return Byte(name) != 0; }
  Link link() const { return static_cast<Link>(Byte("LINK_TYPE")); }
};

// The rows of one table, or of all.
Result<std::vector<CatalogRow>> ReadRows(const CatalogScan& scan,
                                         const std::optional<TableId>& table,
                                         const std::string& qualifier = "");

// What a table's own rows say: all but what comes from other tables. The first is its header.
Result<Table> ParseOwnRows(const std::vector<CatalogRow>& rows);

}  // namespace hbulk::phoenix
