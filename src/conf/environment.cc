#include "conf/environment.h"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

namespace hbulk {

std::optional<std::string> EnvironmentVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string UserName() {
  static const std::string login = [] {
    const passwd* entry = ::getpwuid(::geteuid());
    // Containers often run under an id that has no name.
    return entry != nullptr ? entry->pw_name : fmt::format("uid{}", ::geteuid());
  }();
  return EnvironmentVariable("HADOOP_USER_NAME").value_or(login);
}

}  // namespace hbulk
