#include "cli/inspect_output.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/strings.h"
#include "cli/inspect_table_output.h"

namespace hbulk {
namespace {

using Properties = std::vector<InspectedFile::Property>;

// Keys can be kilobytes long, and programs keep whole schemas in the file info.
std::string Shortened(const std::string& text) {
  constexpr size_t kLongest = 300;
  return text.size() <= kLongest ? text : text.substr(0, kLongest) + "...";
}

std::string SectionText(std::string_view title, const Properties& properties) {
  std::string text = fmt::format("  {}\n", title);
  for (const auto& [name, value] : properties) {
    const std::string shown =
        std::visit([](const auto& held) { return fmt::to_string(held); }, value);
    text += fmt::format("    {:<30} {}\n", Shortened(name), Shortened(shown));
  }
  return text;
}

std::string FileText(const InspectedFile& file, bool checked) {
  std::string text = file.url + "\n";
  const auto line = [&](std::string_view name, std::string_view value) {
    text += fmt::format("  {:<10} {}\n", name, value);
  };
  line("size", FormatSize(file.size));
  if (file.opened) {
    line("cells", fmt::to_string(fmt::group_digits(file.cells)));
    if (file.cells > 0) {
      line("family", file.family);
      line("first key", Shortened(file.first_key));
      line("last key", Shortened(file.last_key));
    }
    text += SectionText("layout", file.layout) + SectionText("trailer", file.trailer) +
            SectionText("file info", file.file_info);
  }
  if (file.fault) {
    line("FAULT", file.fault->message);
    for (const std::string_view advice : Split(file.fault->advice, '\n')) line("", advice);
  } else if (checked) {
    line("check", "passed");
  }
  return text;
}

nlohmann::ordered_json SectionJson(const Properties& properties) {
  auto section = nlohmann::ordered_json::object();
  for (const InspectedFile::Property& property : properties) {
    std::visit([&](const auto& held) { section[property.name] = held; }, property.value);
  }
  return section;
}

nlohmann::ordered_json FileJson(const InspectedFile& file) {
  nlohmann::ordered_json json = {{"url", file.url}, {"size", file.size}, {"fault", nullptr}};
  if (file.fault) json["fault"] = file.fault->message;
  if (!file.opened) return json;
  json.update({{"family", file.family},
               {"cells", file.cells},
               {"first_key", file.first_key},
               {"last_key", file.last_key},
               {"layout", SectionJson(file.layout)},
               {"trailer", SectionJson(file.trailer)},
               {"file_info", SectionJson(file.file_info)}});
  return json;
}

// Ends the line of totals.
std::string Verdict(const InspectReport& report) {
  if (const size_t faults = report.CountFaults(); faults > 0) {
    return fmt::format("; {} with a fault\n", Counted(faults, "file"));
  }
  return report.checked ? "; all checks passed\n" : "\n";
}

std::string PathText(const InspectReport& report) {
  std::string text;
  uint64_t cells = 0;
  uint64_t size = 0;
  for (const InspectedFile& file : report.files) {
    text += FileText(file, report.checked) + "\n";
    cells += file.cells;
    size += file.size;
  }
  return text + fmt::format("{}, {}, {}{}", Counted(report.files.size(), "file"),
                            Counted(cells, "cell"), FormatSize(size), Verdict(report));
}

// A table has too many files to show any but the faulty.
std::string TableCheckText(const InspectReport& report) {
  if (!report.checked) return "";
  std::string text = "\n";
  for (const InspectedFile& file : report.files) {
    if (file.fault) text += FileText(file, report.checked) + "\n";
  }
  return text + fmt::format("{} read{}", Counted(report.files.size(), "HFile"), Verdict(report));
}

}  // namespace

std::string InspectText(const InspectReport& report) {
  if (report.listing) return ListingText(*report.listing);
  if (report.only_ddl) return DdlText(*report.table);
  if (report.table) return TableText(*report.table, report.source_url) + TableCheckText(report);
  return PathText(report);
}

nlohmann::ordered_json InspectJson(const InspectReport& report) {
  if (report.listing) return ListingJson(*report.listing);
  nlohmann::ordered_json json = {
      {"source", report.source_url}, {"checked", report.checked}, {"faults", report.CountFaults()}};
  if (report.table) json.update(TableJson(*report.table));
  auto& files = json["files"] = nlohmann::ordered_json::array();
  for (const InspectedFile& file : report.files) files.push_back(FileJson(file));
  return json;
}

}  // namespace hbulk
