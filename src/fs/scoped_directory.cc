#include "fs/scoped_directory.h"

#include <tuple>

#include "base/strings.h"

namespace hbulk {

Result<ScopedDirectory> ScopedDirectory::Make(const Location& parent, std::string_view prefix,
                                              Access access) {
  Location location = parent / fmt::format("{}{}", prefix, RandomId());
  TRY(location.fs->MakeDirectory(location.path, access));
  return ScopedDirectory(std::move(location));
}

ScopedDirectory::~ScopedDirectory() {
  // A failure here must not hide the job's own result.
  if (!keep_) std::ignore = location_.fs->Remove(location_.path);
}

}  // namespace hbulk
