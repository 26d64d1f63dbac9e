#include "base/status.h"

#include <cerrno>
#include <system_error>

namespace hbulk {

Failure FailWithErrno(std::string_view action, std::string_view path) {
  const int number = errno;
  return Fail(number == ENOENT ? ErrorCode::kNotFound : ErrorCode::kIo, "cannot {} {}: {}", action,
              path, std::generic_category().message(number));
}

}  // namespace hbulk
