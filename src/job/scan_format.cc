#include "job/scan_format.h"

#include <fmt/ranges.h>

#include <array>
#include <utility>

#include "base/escape.h"
#include "base/strings.h"
#include "fs/location.h"

namespace hbulk {
namespace {

constexpr std::array<std::string_view, 5> kNames = {"cells", "csv", "jsonl", "parquet", "arrow"};

std::optional<ScanFormat> FindFormat(std::string_view name) {
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (EqualIgnoringCase(name, kNames[i])) return static_cast<ScanFormat>(i);
  }
  if (EqualIgnoringCase(name, "ndjson")) return ScanFormat::kJsonl;
  if (EqualIgnoringCase(name, "feather")) return ScanFormat::kArrow;
  return std::nullopt;
}

std::string_view ExtensionOf(std::string_view path) {
  const std::string_view name = BaseName(path.substr(0, path.find_last_not_of('/') + 1));
  return name.contains('.') ? name.substr(name.rfind('.') + 1) : "";
}

Result<ScanFormat> NamedFormat(const ScanOptions& options, bool is_phoenix) {
  const bool named = !options.format.empty();
  if (!named && options.UsesStream()) {
    const bool needs_cells = options.selection.raw || options.selection.versions > 1;
    return is_phoenix && !needs_cells ? ScanFormat::kCsv : ScanFormat::kCells;
  }
  if (const auto format = FindFormat(named ? options.format : ExtensionOf(options.to))) {
    return *format;
  }
  return (named ? Fail(ErrorCode::kUsage, "there is no format {}", Quoted(options.format))
                : Fail(ErrorCode::kUsage, "the name {} does not tell a format", Quoted(options.to)))
      .Advise("Pass --format with one of {}.", fmt::join(kNames, ", "));
}

}  // namespace

std::string_view NameOf(ScanFormat format) { return kNames[std::to_underlying(format)]; }

Result<ScanFormat> ChooseFormat(const ScanOptions& options, bool is_phoenix) {
  const ScanFormat format = TRY(NamedFormat(options, is_phoenix));
  const SelectionOptions& selection = options.selection;
  if (format != ScanFormat::kCells && (selection.raw || selection.versions > 1)) {
    return Fail(ErrorCode::kUsage, "{} has one value for each row and column, so it cannot show {}",
                NameOf(format), selection.raw ? "--raw" : "several --versions")
        .Advise("Pass --format cells, or choose older values with --time-range.");
  }
  if (format == ScanFormat::kCells && !options.selection.types.empty() &&
      options.selection.where.empty()) {
    return Fail(ErrorCode::kUsage, "--type does not apply to the cells format")
        .Advise("Pass --format csv, jsonl, parquet or arrow.");
  }
  if (format != ScanFormat::kCsv && options.escape_formulas) {
    return Fail(ErrorCode::kUsage, "--escape-formulas applies only to csv");
  }
  if (IsColumnar(format) && options.UsesStream() && options.stream_is_terminal) {
    return Fail(ErrorCode::kUsage, "{} is binary, and standard output is a terminal",
                NameOf(format))
        .Advise("Pass --to FILE, or redirect the output.");
  }
  return format;
}

}  // namespace hbulk
