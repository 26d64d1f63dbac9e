#include "cli/outcome.h"

#include <fmt/format.h>

#include "base/escape.h"
#include "base/strings.h"
#include "cli/inspect_output.h"
#include "cli/progress.h"

namespace hbulk {
namespace {

std::string TimeAndRate(uint64_t bytes, double seconds) {
  return fmt::format("{} ({}/s)", FormatDuration(seconds),
                     FormatSize(static_cast<uint64_t>(static_cast<double>(bytes) / seconds)));
}

std::string ImportSummary(const ImportReport& report, double seconds) {
  std::string text =
      fmt::format("Imported {} into {}{} in {}\n", Counted(report.records_written, "record"),
                  report.created_table ? "the new table " : "", Printable(report.target),
                  TimeAndRate(report.bytes_read, seconds));
  const size_t inputs = report.inputs.size();
  text += fmt::format("  read      {}, {}, from {}\n", Counted(report.records_read, "record"),
                      FormatSize(report.bytes_read),
                      inputs == 1 ? Printable(report.inputs[0]) : Counted(inputs, "file"));
  if (!report.rejects.empty()) {
    text += fmt::format("  rejected  {}, kept in {}\n", Counted(report.records_rejected, "record"),
                        Printable(report.rejects));
  }
  if (report.records_merged > 0) {
    text += fmt::format("  merged    {}\n", Counted(report.records_merged, "duplicate"));
  }
  if (report.spilled_runs > 0) {
    text += fmt::format("  spilled   {}, {}\n", Counted(report.spilled_runs, "run"),
                        FormatSize(report.spilled_bytes));
  }
  return text + fmt::format("  wrote     {} and {} as {}, {}, for {}\n",
                            Counted(report.rows, "row"), Counted(report.cells, "cell"),
                            Counted(report.files, "file"), FormatSize(report.bytes_written),
                            Counted(report.regions, "region"));
}

template <typename Report>
std::string ReadSummary(std::string_view verb, const Report& report, double seconds) {
  return fmt::format("{} {} and {} in {}\n  read      {} from {}\n", verb,
                     Counted(report.rows, "row"), Counted(report.cells, "cell"),
                     TimeAndRate(report.bytes_read, seconds), FormatSize(report.bytes_read),
                     Printable(report.source));
}

}  // namespace

Outcome Describe(const ImportReport& report, double seconds) {
  return {.summary = ImportSummary(report, seconds),
          .facts = {{"target", report.target},
                    {"created_table", report.created_table},
                    {"inputs", report.inputs},
                    {"rejects", report.rejects},
                    {"timestamp", report.timestamp},
                    {"bytes_read", report.bytes_read},
                    {"records_read", report.records_read},
                    {"records_written", report.records_written},
                    {"records_rejected", report.records_rejected},
                    {"records_merged", report.records_merged},
                    {"rows", report.rows},
                    {"cells", report.cells},
                    {"files", report.files},
                    {"bytes_written", report.bytes_written},
                    {"regions", report.regions},
                    {"threads", report.threads},
                    {"memory", report.memory},
                    {"spilled_runs", report.spilled_runs},
                    {"spilled_bytes", report.spilled_bytes}}};
}

Outcome Describe(const LoadReport& report, double seconds) {
  return {.summary = fmt::format("Loaded {} into {} of {} in {}\n  read      {}, {}, from {}\n",
                                 Counted(report.cells, "cell"), Counted(report.regions, "region"),
                                 report.table, TimeAndRate(report.bytes, seconds),
                                 Counted(report.files, "file"), FormatSize(report.bytes),
                                 Printable(report.directory)),
          .facts = {{"source", report.directory},
                    {"target", report.table},
                    {"files", report.files},
                    {"bytes_read", report.bytes},
                    {"cells", report.cells},
                    {"regions", report.regions}}};
}

Outcome Describe(const ScanReport& report, double seconds) {
  const std::string files = report.files > 1 ? " in " + Counted(report.files, "file") : "";
  return {.summary = fmt::format(
              "{}  wrote     {} of {}{} to {}\n", ReadSummary("Scanned", report, seconds),
              FormatSize(report.bytes_written), report.format, files, Printable(report.target)),
          .facts = {{"source", report.source},
                    {"target", report.target},
                    {"format", report.format},
                    {"rows", report.rows},
                    {"cells", report.cells},
                    {"bytes_read", report.bytes_read},
                    {"bytes_written", report.bytes_written},
                    {"files", report.files}}};
}

Outcome Describe(const CountReport& report, bool checksum, double seconds) {
  Outcome outcome{.output = fmt::format("{}\n", report.rows),
                  .summary = ReadSummary("Counted", report, seconds),
                  .facts = {{"source", report.source},
                            {"rows", report.rows},
                            {"cells", report.cells},
                            {"bytes_read", report.bytes_read}}};
  if (checksum) {
    outcome.output = fmt::format("cells={} sum={}\n", report.cells, report.checksum);
    outcome.facts["checksum"] = report.checksum;
  }
  return outcome;
}

Outcome Describe(const InspectReport& report, double /*seconds*/) {
  Outcome outcome{.output = InspectText(report), .facts = InspectJson(report)};
  for (const InspectedFile& file : report.files) {
    if (file.fault && !outcome.error) outcome.error = file.fault;
  }
  return outcome;
}

std::string ErrorLines(const Error& error) {
  std::string text;
  for (const std::string* part : {&error.message, &error.state, &error.advice}) {
    const bool is_excerpt = part == &error.message;
    for (const std::string_view line : Split(*part, '\n')) {
      const std::string_view lead = text.empty() ? "error: " : is_excerpt ? "    " : "  ";
      text += fmt::format("{}{}\n", lead, Printable(line));
    }
  }
  return text;
}

}  // namespace hbulk
