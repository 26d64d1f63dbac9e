#include "job/hfile_directory.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/escape.h"
#include "hfile/reader.h"

namespace hbulk {
namespace {

using Entries = std::vector<FileStatus>;

std::string UrlOf(const Location& location) { return Printable(location.Url()); }

Result<ListedHFile> AsHFile(std::string_view family, Location location, const FileStatus& status) {
  if (status.is_directory) {
    return Fail(ErrorCode::kUsage, "{} is a directory, where an HFile should be", UrlOf(location))
        .Advise("Name the directory that has the column families right below it.");
  }
  if (status.is_stream) {
    return Fail(ErrorCode::kUsage, "{} is not a regular file", UrlOf(location))
        .Advise("An HFile is read from its end, so it cannot come through a pipe.");
  }
  return ListedHFile{std::string(family), std::move(location), status.size};
}

Status AddFiles(std::string_view family, const Entries& entries, HFileDirectory& directory) {
  for (const FileStatus& entry : entries) {
    if (IsHidden(entry.path)) continue;
    directory.files.push_back(TRY(AsHFile(family, {directory.location.fs, entry.path}, entry)));
  }
  return {};
}

// A region's directory also holds its logs. Only a manifest can vouch for a family named "_x".
bool IsFamily(const FileStatus& entry, const std::optional<Manifest>& manifest) {
  const std::string_view name = BaseName(entry.path);
  if (!entry.is_directory || name == "recovered.edits") return false;
  return !IsHidden(name) ||
         (manifest && std::ranges::contains(*manifest, name, &StagedFile::family));
}

// Notes may lie beside the families, but to skip an HFile there would lose its cells.
Status RefuseStrayHFile(const Location& directory, const FileStatus& entry) {
  if (entry.is_directory || entry.is_stream || IsHidden(entry.path)) return {};
  const Location location{directory.fs, entry.path};
  if (!hfile::Reader::Open(location, entry.size)) return {};
  return Fail(ErrorCode::kUsage, "the HFile {} is outside the family directories", UrlOf(location))
      .Advise("Move it into its family's directory, or out of {}.", UrlOf(directory));
}

// Puts the files in the manifest's order.
Status MatchManifest(HFileDirectory& directory) {
  std::map<std::string, ListedHFile> found;
  for (ListedHFile& file : std::exchange(directory.files, {})) {
    found.emplace(std::string(file.location.path), std::move(file));
  }
  for (const StagedFile& named : *directory.manifest) {
    const Location location = directory.location / named.family / named.name;
    auto file = found.extract(location.path);
    if (!file) {
      return Fail(ErrorCode::kNotFound, "{} is missing, though {} names it", UrlOf(location),
                  kManifestName)
          .Advise("A load moves files away. If this was not loaded, write the directory again.");
    }
    if (file.mapped().size != named.size) {
      return Fail(ErrorCode::kCorrupt, "{} has {} bytes, but {} records {}", UrlOf(location),
                  file.mapped().size, kManifestName, named.size)
          .Advise("Copy or write the directory again.");
    }
    directory.files.push_back(std::move(file.mapped()));
  }
  if (found.empty()) return {};
  return Fail(ErrorCode::kCorrupt, "{} is not named in {}", UrlOf(found.begin()->second.location),
              kManifestName)
      .Advise("Move the file away, or delete {} to use all files that are there.", kManifestName);
}

Status ListDirectory(HFileDirectory& directory) {
  const Location& location = directory.location;
  const Entries entries = TRY(location.fs->List(location.path));
  const auto holds = [&](std::string_view prefix) {
    return std::ranges::any_of(
        entries, [&](const FileStatus& entry) { return BaseName(entry.path).starts_with(prefix); });
  };
  if (holds(kManifestName)) directory.manifest = TRY(ReadManifest(location));
  if (!directory.manifest && holds(kBuildingPrefix)) {
    return Fail(ErrorCode::kBadInput, "{} belongs to a job that has not finished", UrlOf(location))
        .Advise("Wait for that job, or run it again if it was stopped.");
  }

  const auto is_family = [&](const FileStatus& entry) {
    return IsFamily(entry, directory.manifest);
  };
  if (directory.manifest || std::ranges::any_of(entries, is_family)) {
    for (const FileStatus& entry : entries) {
      TRY(is_family(entry)
              ? AddFiles(BaseName(entry.path), TRY(location.fs->List(entry.path)), directory)
              : RefuseStrayHFile(location, entry));
    }
  } else {
    TRY(AddFiles("", entries, directory));
  }

  if (directory.manifest) return MatchManifest(directory);
  if (directory.files.empty() && !holds("_SUCCESS")) {
    return Fail(ErrorCode::kNotFound, "{} holds no HFiles", UrlOf(location))
        .Advise("Name one HFile, or a directory of FAMILY/HFILE. A load moves its files away.");
  }
  return {};
}

}  // namespace

uint64_t HFileDirectory::TotalSize() const {
  uint64_t total = 0;
  for (const ListedHFile& file : files) total += file.size;
  return total;
}

Result<HFileDirectory> ListHFiles(const Location& location) {
  const std::optional<FileStatus> status = TRY(location.fs->Stat(location.path));
  if (!status) return Fail(ErrorCode::kNotFound, "{} does not exist", UrlOf(location));
  HFileDirectory directory{.location = location};
  if (status->is_directory) {
    TRY(ListDirectory(directory));
  } else {
    directory.files.push_back(TRY(AsHFile("", location, *status)));
  }
  return directory;
}

}  // namespace hbulk
