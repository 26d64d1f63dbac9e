#include "cli/inspect_table_output.h"

#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>

#include "base/strings.h"
#include "cli/region_chart.h"

namespace hbulk {
namespace {

using Json = nlohmann::ordered_json;

std::string TimeText(int64_t millis) {
  constexpr int64_t kEndOfYear9999 = 253'402'300'799;
  const std::chrono::seconds time(std::clamp<int64_t>(millis / 1000, 0, kEndOfYear9999));
  return fmt::format("{:%FT%TZ}", std::chrono::sys_seconds(time));
}

std::string AgeText(const InspectedSnapshot& snapshot) {
  if (snapshot.fault) return "FAULT: " + snapshot.fault->message;
  std::string text = "taken " + TimeText(snapshot.created_millis);
  if (!snapshot.expires_millis) return text;
  return fmt::format("{}, {} {}", text, snapshot.expired ? "EXPIRED" : "expires",
                     TimeText(*snapshot.expires_millis));
}

std::string FilesText(uint64_t files, uint64_t size) {
  return fmt::format("{}, {}", Counted(files, "file"), FormatSize(size));
}

Json SnapshotJson(const InspectedSnapshot& snapshot) {
  if (snapshot.fault) return {{"name", snapshot.name}, {"fault", snapshot.fault->message}};
  return {{"name", snapshot.name},
          {"table", snapshot.table},
          {"created", snapshot.created_millis},
          {"expires", snapshot.expires_millis},
          {"expired", snapshot.expired}};
}

}  // namespace

std::string DdlText(const InspectedTable& table) {
  std::string text;
  for (const std::string& statement : table.ddl) text += statement + ";\n";
  return text;
}

std::string TableText(const InspectedTable& table, const std::string& url) {
  std::string text = fmt::format("{}table {}", table.phoenix ? "Phoenix " : "", table.name);
  if (const auto& snapshot = table.snapshot) {
    text = fmt::format("snapshot {} of {}, {}", snapshot->name, text, AgeText(*snapshot));
  }
  text += fmt::format("\n  {}\n\n", url);
  if (!table.ddl.empty()) text += DdlText(table) + "\n";
  uint64_t files = table.mob_files;
  uint64_t size = table.mob_size;
  for (const InspectedTable::Family& family : table.families) {
    text += fmt::format("family {}: {}\n ", family.name, FilesText(family.files, family.size));
    for (const auto& [name, value] : family.settings) text += fmt::format(" {}={}", name, value);
    text += "\n";
    files += family.files;
    size += family.size;
  }
  if (table.mob_files > 0) {
    text += fmt::format("MOB values: {}\n", FilesText(table.mob_files, table.mob_size));
  }
  return text +
         fmt::format("\n{}\n{}, {}{}\n", RegionChart(table.regions),
                     Counted(table.regions.size(), "region"), FilesText(files, size),
                     table.snapshot ? "" : ", not counting cells that are yet to be flushed");
}

Json TableJson(const InspectedTable& table) {
  Json families = Json::array();
  for (const InspectedTable::Family& family : table.families) {
    families.push_back({{"name", family.name},
                        {"settings", family.settings},
                        {"files", family.files},
                        {"size", family.size}});
  }
  Json regions = Json::array();
  for (const InspectedTable::Region& region : table.regions) {
    regions.push_back({{"name", region.name},
                       {"start_row", region.start_row},
                       {"stop_row", region.stop_row},
                       {"files", region.files},
                       {"size", region.size}});
  }
  return {{"table", table.name},
          {"phoenix", table.phoenix},
          {"ddl", table.ddl},
          {"snapshot", table.snapshot ? SnapshotJson(*table.snapshot) : Json()},
          {"families", std::move(families)},
          {"regions", std::move(regions)},
          {"mob", {{"files", table.mob_files}, {"size", table.mob_size}}}};
}

std::string ListingText(const InspectedListing& listing) {
  std::string text = Counted(listing.tables.size(), "table") + "\n";
  for (const std::string& table : listing.tables) text += fmt::format("  {}\n", table);
  text += fmt::format("\n{}\n", Counted(listing.snapshots.size(), "snapshot"));
  size_t name_width = 0;
  size_t table_width = 0;
  for (const InspectedSnapshot& snapshot : listing.snapshots) {
    name_width = std::max(name_width, snapshot.name.size());
    table_width = std::max(table_width, snapshot.table.size());
  }
  for (const InspectedSnapshot& snapshot : listing.snapshots) {
    text += fmt::format("  @{:<{}}  {:<{}}  {}\n", snapshot.name, name_width, snapshot.table,
                        table_width, AgeText(snapshot));
  }
  return text;
}

Json ListingJson(const InspectedListing& listing) {
  Json snapshots = Json::array();
  for (const InspectedSnapshot& snapshot : listing.snapshots) {
    snapshots.push_back(SnapshotJson(snapshot));
  }
  return {{"tables", listing.tables}, {"snapshots", std::move(snapshots)}};
}

}  // namespace hbulk
