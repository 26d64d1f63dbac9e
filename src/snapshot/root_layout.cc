#include "snapshot/root_layout.h"

// The MD5 that replaces this one is missing in FIPS mode, though here it only names directories.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <fmt/ranges.h>
#include <openssl/md5.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/escape.h"

namespace hbulk::snapshot {
namespace {

Result<std::vector<FileStatus>> ListVisible(const Location& directory, bool directories) {
  auto entries = directory.fs->List(directory.path);
  if (!entries && entries.error().code == ErrorCode::kNotFound) return {};
  if (!entries) return entries;
  std::erase_if(*entries, [&](const FileStatus& entry) {
    return entry.is_directory != directories || BaseName(entry.path).starts_with('.');
  });
  return entries;
}

bool IsPlainName(std::string_view name) {
  return !name.empty() && !name.starts_with('.') &&
         std::ranges::none_of(name, [](unsigned char c) { return c == '/' || std::iscntrl(c); });
}

}  // namespace

Location SnapshotsDirectory(const Location& root) { return root / ".hbase-snapshot"; }

Location TableDirectory(const Location& root, const TableName& table) {
  return root / "data" / table.name_space / table.qualifier;
}

Result<std::vector<TableName>> ListTables(const Location& root) {
  std::vector<TableName> tables;
  for (const auto spaces = TRY(ListSubdirectories(root / "data")); const auto& space : spaces) {
    if (space == "hbase") continue;
    const auto names = TRY(ListSubdirectories(root / "data" / space));
    for (const std::string& name : names) tables.push_back({space, name});
  }
  std::ranges::sort(tables, {}, &TableName::ToString);
  return tables;
}

Result<std::vector<std::string>> ListSubdirectories(const Location& directory) {
  const std::vector<FileStatus> entries = TRY(ListVisible(directory, true));
  std::vector<std::string> names;
  names.reserve(entries.size());
  for (const FileStatus& entry : entries) names.emplace_back(BaseName(entry.path));
  return names;
}

Result<std::vector<FileStatus>> ListFiles(const Location& directory) {
  return ListVisible(directory, false);
}

std::string EncodeRegionName(const TableName& table, std::string_view start_row, int64_t id) {
  const std::string name = fmt::format("{},{},{}", table.ToString(), start_row, id);
  std::array<unsigned char, MD5_DIGEST_LENGTH> digest{};
  MD5(reinterpret_cast<const unsigned char*>(name.data()), name.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

StoreAddress StoreAddress::OfMob(const Location& root, const TableName& table,
                                 std::string_view family) {
  return {root, table, EncodeRegionName(table, ".mob", 0), std::string(family), true};
}

Location StoreAddress::Directory() const {
  return TableDirectory(mob ? root / "mobdir" : root, table) / region / family;
}

Result<std::vector<Location>> StoreAddress::Places(std::string_view file) const {
  for (const std::string_view part : std::initializer_list<std::string_view>{
           table.name_space, table.qualifier, region, family, file}) {
    if (!IsPlainName(part)) {
      return Fail(ErrorCode::kCorrupt, "{} cannot be part of a store file's path", Quoted(part));
    }
  }
  const auto under = [&](std::string_view top) {
    return TableDirectory(root / top, table) / region / family / file;
  };
  if (mob) return std::vector{Directory() / file, under("archive")};
  return std::vector{Directory() / file, under(".tmp"), under("archive")};
}

}  // namespace hbulk::snapshot
