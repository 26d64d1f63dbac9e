// Reading a Phoenix table as SELECT does:
//
//   const SqlSource opened = TRY(OpenSqlSource(options, selection, Shown::kRows, ...));
//   const auto query = TRY(PhoenixQuery::Make(*opened.table, selection, opened.source->files()));
//   const ScanInput input = TRY(query->MakeInput(budget, resolver, monitor));
//
// Then each thread of a ScanPass over `input` gives its cells to a PhoenixRows.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "job/phoenix_condition.h"
#include "job/scan_input.h"
#include "job/source.h"
#include "phoenix/row_reader.h"

namespace hbulk {

enum class Shown : uint8_t { kRows, kCells };

struct SqlSource {
  std::unique_ptr<Source> source;

  // Empty if it is not Phoenix's, or if cells are wanted and can be selected without the catalog.
  std::optional<phoenix::Table> table;
};

// As Source::Open(), but also takes the SQL name of a table or view.
Result<SqlSource> OpenSqlSource(const SourceOptions& options, const SelectionOptions& selection,
                                Shown shown, Resolver& resolver, JobMonitor& monitor);

// What the selection's options mean for a Phoenix table. Thread-safe.
class PhoenixQuery {
 public:
  enum class Columns : uint8_t { kSelected, kNone };

  // `files` must outlive the result.
  static Result<std::unique_ptr<PhoenixQuery>> Make(phoenix::Table table, SelectionOptions options,
                                                    const snapshot::TableFiles& files,
                                                    Shown shown = Shown::kRows,
                                                    Columns columns = Columns::kSelected);

  // The cells to read, in stored order. It must not outlive this object. Where rows are judged it
  // has no limit, since PhoenixRows counts them; but it then has one thread.
  Result<ScanInput> MakeInput(snapshot::ScanBudget budget, Resolver& resolver,
                              JobMonitor& monitor) const;

  const phoenix::Table& table() const { return table_; }

  // Indexes into the table's, in the order of --select. A row may lack any other.
  const std::vector<size_t>& columns() const { return columns_; }

  // False if all that is read is shown as cells.
  bool judges_rows() const { return judges_rows_; }

 private:
  friend class PhoenixRows;
  friend class PhoenixCells;

  PhoenixQuery(phoenix::Table table, SelectionOptions options, const snapshot::TableFiles& files)
      : table_(std::move(table)), options_(std::move(options)), files_(files) {}

  Status CheckOptions(Shown shown) const;
  Status SelectColumns();
  Status SelectCells();
  Status CompileCondition();
  void PlanReading(Shown shown);

  phoenix::Table table_;
  SelectionOptions options_;
  const snapshot::TableFiles& files_;
  std::optional<snapshot::TableFiles> without_ttl_;  // If whole rows expire.

  std::vector<size_t> columns_;
  snapshot::Selection shown_cells_;
  std::vector<snapshot::SelectedColumn> to_read_;
  bool judges_rows_ = false;
  PhoenixCondition condition_;
  phoenix::ReadOptions read_options_;
};

}  // namespace hbulk
