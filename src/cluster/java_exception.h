#pragma once

#include <string_view>

#include "base/status.h"

namespace hbulk {

// Turns a server's exception into an error. `text` is its message or its stack trace. The code is
// kIo only for exceptions that turn a call away unstarted, for a reason that passes.
Failure FailWithJavaException(std::string_view java_class, std::string_view text);

}  // namespace hbulk
