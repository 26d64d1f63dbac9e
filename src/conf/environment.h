#pragma once

#include <optional>
#include <string>

namespace hbulk {

// Empty if the variable is unset or blank.
std::optional<std::string> EnvironmentVariable(const std::string& name);

// Who we are to HBase and HDFS: HADOOP_USER_NAME, else the login name. It must be one name,
// because a region server moves staged files as its caller.
std::string UserName();

}  // namespace hbulk
