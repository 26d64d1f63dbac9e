#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/status.h"
#include "hbulk/cluster_options.h"

namespace hbulk {

// Hadoop and HBase properties, from site files and the command line.
class Configuration {
 public:
  // Having no site files is fine unless the options name a folder.
  static Result<Configuration> Load(const ClusterOptions& options);

  void Set(std::string key, std::string value);

  std::string Get(std::string_view key, std::string_view fallback = "") const;
  Result<int64_t> GetInteger(std::string_view key, int64_t fallback) const;

 private:
  std::map<std::string, std::string, std::less<>> properties_;
};

}  // namespace hbulk
