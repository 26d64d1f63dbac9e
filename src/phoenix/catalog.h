#pragma once

#include <optional>
#include <vector>

#include "phoenix/catalog_rows.h"

namespace hbulk::phoenix {

// Makes tables from SYSTEM.CATALOG, as Phoenix 4.x to 5.3 lay it out. Unless it says otherwise,
// each call reads only the rows of the tables that it concerns.
class Catalog {
 public:
  // `child_links` scans SYSTEM.CHILD_LINK, and may be null.
  explicit Catalog(CatalogScan catalog, CatalogScan child_links = nullptr)
      : catalog_(std::move(catalog)), child_links_(std::move(child_links)) {}

  // With its indexes and, if a view, with what it inherits. Empty if there is none.
  Result<std::optional<Table>> Find(const TableId& id) const { return Find(id, 0); }

  // The one whose rows are in `physical`: a table, a global index or a view of a plain table.
  // If the names differ, that takes a scan of one column of the whole catalog.
  Result<std::optional<Table>> FindByPhysicalName(const TableName& physical) const;

  // All that derive from `table`, tenants' too; each comes after its parent. Without child links,
  // that takes a scan of one column of the whole catalog.
  Result<std::vector<Table>> ViewsOf(const Table& table) const;

 private:
  Result<std::optional<Table>> Find(const TableId& id, int depth) const;
  Result<std::optional<Table>> FindByFullName(const std::string& tenant, std::string name,
                                              int depth) const;
  Status AddParent(const std::vector<CatalogRow>& rows, Table& view, int depth) const;
  Status AddIndexes(const std::vector<CatalogRow>& rows, Table& table, int depth) const;

  CatalogScan catalog_;
  CatalogScan child_links_;
};

}  // namespace hbulk::phoenix
