#include "job/inspect_phoenix.h"

#include "base/budget.h"
#include "base/escape.h"
#include "base/strings.h"
#include "job/scan_survey.h"
#include "phoenix/ddl.h"

namespace hbulk {
namespace {

Result<std::string> CreateViewByScanning(const snapshot::TableFiles& files,
                                         const InspectOptions& options, Resolver& resolver,
                                         JobMonitor& monitor) {
  const Budget budget = TRY(Budget::Make(0, options.threads));
  const ScanInput input = TRY(ScanInput::Make(
      {}, files, {.memory = budget.threads * budget.sort_size, .threads = budget.threads}, resolver,
      monitor));
  const std::unique_ptr<ScanPass> pass = TRY(ScanPass::Begin(input, "finding columns"));
  const Result<Survey> survey = SurveyColumns(*pass, true);
  if (!survey && survey.error().code == ErrorCode::kUnsupported) {
    // Its advice is about the options of a scan.
    return Failure(survey.error()).Advise("Write a view of the columns that you need by hand.");
  }
  if (!survey) return Failure(survey.error());
  std::vector<phoenix::PlainColumn> columns;
  columns.reserve(survey->columns.size());
  for (const auto& [name, column] : survey->columns) {
    columns.push_back({name.first, name.second, column.is_text});
  }
  return phoenix::CreateViewOfPlainTable(files.descriptor, survey->key.is_text, columns);
}

std::string PrintableLines(std::string_view text) {
  std::string lines;
  for (const std::string_view line : Split(text, '\n')) lines += Printable(line) + '\n';
  lines.pop_back();
  return lines;
}

}  // namespace

Result<std::vector<std::string>> DdlOf(const snapshot::TableFiles& files,
                                       const std::optional<PhoenixTable>& known,
                                       const InspectOptions& options, Resolver& resolver,
                                       JobMonitor& monitor) {
  std::vector<std::string> statements;
  if (known) {
    statements = phoenix::CreateStatements(known->table, files.descriptor, known->views);
  } else if (options.phoenix_ddl) {
    statements = {TRY(CreateViewByScanning(files, options, resolver, monitor))};
  }
  for (std::string& statement : statements) statement = PrintableLines(statement);
  return statements;
}

}  // namespace hbulk
