#include "job/staging.h"

#include <sys/stat.h>

#include <map>
#include <set>

#include "base/escape.h"
#include "fs/local.h"

namespace hbulk {
namespace {

std::string PathOf(const Location& staging, const StagedFile& file) {
  return (staging / file.family / file.name).path;
}

std::set<std::string> FamilyDirectories(const Location& staging, const Manifest& files) {
  std::set<std::string> directories;
  for (const StagedFile& file : files) directories.insert((staging / file.family).path);
  return directories;
}

Status SetMode(const std::string& path, mode_t mode) {
  if (::chmod(path.c_str(), mode) != 0) return FailWithErrno("share", path);
  return {};
}

}  // namespace

Status CheckStaged(const Location& staging, const Manifest& files) {
  std::map<std::string, uint64_t> sizes;
  for (const std::string& directory : FamilyDirectories(staging, files)) {
    for (const auto entries = TRY(staging.fs->List(directory)); const FileStatus& entry : entries) {
      sizes[entry.path] = entry.size;
    }
  }
  for (const StagedFile& file : files) {
    const std::string path = PathOf(staging, file);
    if (sizes[path] != file.size) {
      return Fail(ErrorCode::kIo, "{} has {} of the {} bytes written to it",
                  Printable(staging.fs->Url(path)), sizes[path], file.size);
    }
  }
  return {};
}

Status ShareWithServers(const Location& staging, const Manifest& files) {
  if (staging.fs != LocalFileSystem()) return {};
  // HBase demands write access even to a file that it copies. As in its own staging directory,
  // the guard is a random name in a directory that others cannot list.
  for (const std::string& directory : FamilyDirectories(staging, files)) {
    TRY(SetMode(directory, 0711));
  }
  for (const StagedFile& file : files) TRY(SetMode(PathOf(staging, file), 0666));
  return SetMode(staging.path, 0711);
}

Status ReduceStaging(const Location& staging, const Manifest& files) {
  FileSystem& fs = *staging.fs;
  std::set<std::string> wanted = FamilyDirectories(staging, files);
  std::vector<FileStatus> entries = TRY(fs.List(staging.path));
  for (const std::string& directory : wanted) entries.append_range(TRY(fs.List(directory)));
  for (const StagedFile& file : files) wanted.insert(PathOf(staging, file));
  for (const FileStatus& entry : entries) {
    if (!wanted.contains(entry.path)) TRY(fs.Remove(entry.path));
  }
  return WriteManifest(staging, files);
}

}  // namespace hbulk
