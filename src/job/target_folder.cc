#include "job/target_folder.h"

#include <tuple>

#include "base/escape.h"

namespace hbulk {

Status RefuseForeignEntry(const Location& directory, std::string_view name,
                          std::string_view writer) {
  if (name.starts_with('.') || name == "lost+found") return {};
  return Fail(ErrorCode::kIo, "{} holds {}, which {} did not write", directory.Url(), Quoted(name),
              writer)
      .Advise("Pass --to a new or empty directory.");
}

Status MadeDirectories::Note(Location directory) {
  for (; directory.path != "/" && !TRY(directory.fs->Stat(directory.path));
       directory = directory.Parent()) {
    made_.push_back(directory);
  }
  return {};
}

MadeDirectories::~MadeDirectories() {
  for (const auto& [fs, path] : made_) {
    const auto entries = fs->List(path);
    if (!entries || !entries->empty()) return;
    std::ignore = fs->Remove(path);
  }
}

}  // namespace hbulk
