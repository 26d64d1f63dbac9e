#include "fs/glob.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/strings.h"

namespace hbulk {
namespace {

using Files = std::vector<FileStatus>;

// fnmatch spells {a,b} as @(a|b).
std::string WithAlternatives(std::string_view pattern) {
  std::string result;
  int depth = 0;
  for (const char byte : pattern) {
    if (byte == '{') {
      ++depth;
      result += "@(";
    } else if (byte == '}' && depth > 0) {
      --depth;
      result += ')';
    } else {
      result += byte == ',' && depth > 0 ? '|' : byte;
    }
  }
  return result;
}

// The entries that `pattern` matches, files and directories alike.
Result<Files> Match(const Location& pattern) {
  if (const auto status = TRY(pattern.fs->Stat(pattern.path))) return Files{*status};
  Files matches;
  if (pattern.path.find_first_of("*?[{") == std::string::npos) return matches;
  const std::string_view name = BaseName(pattern.path);
  const std::string name_pattern = WithAlternatives(name);
  for (const FileStatus& parent : TRY(Match(pattern.Parent()))) {
    if (!parent.is_directory) continue;
    for (FileStatus& entry : TRY(pattern.fs->List(parent.path))) {
      const std::string entry_name(BaseName(entry.path));
      if ((!IsHidden(entry_name) || IsHidden(name)) &&
          ::fnmatch(name_pattern.c_str(), entry_name.c_str(), FNM_EXTMATCH) == 0) {
        matches.push_back(std::move(entry));
      }
    }
  }
  return matches;
}

Status AddTree(FileSystem& fs, const FileStatus& top, Files& files) {
  if (!top.is_directory) {
    files.push_back(top);
    return {};
  }
  for (const FileStatus& entry : TRY(fs.List(top.path))) {
    if (!IsHidden(entry.path)) TRY(AddTree(fs, entry, files));
  }
  return {};
}

}  // namespace

Result<Files> FindFiles(const Location& pattern) {
  const Files matches = TRY(Match(pattern));
  if (matches.empty()) return Fail(ErrorCode::kNotFound, "{} does not exist", pattern.Url());
  Files files;
  for (const FileStatus& match : matches) TRY(AddTree(*pattern.fs, match, files));
  return files;
}

}  // namespace hbulk
