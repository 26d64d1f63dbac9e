#include "job/directory_target.h"

#include <set>

namespace hbulk {
namespace {

std::set<std::string> FamiliesIn(const Manifest& manifest) {
  std::set<std::string> families;
  for (const StagedFile& file : manifest) families.insert(file.family);
  return families;
}

}  // namespace

Status DirectoryTarget::Open(bool overwrite) {
  FileSystem& fs = *directory_.fs;
  const auto status = TRY(fs.Stat(directory_.path));
  if (status && !status->is_directory) {
    return Fail(ErrorCode::kIo, "{} is not a directory", directory_.Url())
        .Advise("Pass --to a new or empty directory.");
  }
  if (!status) {
    TRY(made_.Note(directory_));
  } else {
    const std::optional<Manifest> earlier = TRY(ReadManifest(directory_));
    if (earlier && !overwrite) {
      return Fail(ErrorCode::kIo, "{} already holds HFiles", directory_.Url())
          .Advise("Pass --overwrite to replace them, or choose another directory.");
    }
    for (const FileStatus& entry : TRY(fs.List(directory_.path))) {
      const std::string name(BaseName(entry.path));
      if (name.starts_with(kBuildingPrefix) || (earlier && FamiliesIn(*earlier).contains(name))) {
        replaced_.push_back(entry.path);
      } else if (!earlier) {
        TRY(RefuseForeignEntry(directory_, name, "hbulk"));
      }
    }
    replaced_.push_back((directory_ / kManifestName).path);
  }
  building_.emplace(TRY(ScopedDirectory::Make(directory_, kBuildingPrefix, Access::kDefault)));
  return {};
}

// The old manifest goes last and the new one comes first. So wherever this is cut short, a manifest
// names missing files, and no reader takes the directory for whole.
Status DirectoryTarget::Commit(const Manifest& manifest) {
  FileSystem& fs = *directory_.fs;
  const auto move_into_place = [&](std::string_view name) {
    return fs.Rename((staging() / name).path, (directory_ / name).path);
  };
  TRY(WriteManifest(staging(), manifest));
  for (const std::string& path : replaced_) TRY(fs.Remove(path));
  TRY(move_into_place(kManifestName));
  for (const std::string& family : FamiliesIn(manifest)) TRY(move_into_place(family));
  made_.Keep();
  return {};
}

}  // namespace hbulk
