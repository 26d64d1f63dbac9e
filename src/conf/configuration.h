#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "hbulk/cluster_options.h"

namespace hbulk {

// Hadoop and HBase properties, from site files and the command line.
class Configuration {
 public:
  // Having no site files is fine unless the options name a folder. Nor does an unreadable one
  // that the environment supplied fail here, since a local job needs none: see CheckComplete().
  static Result<Configuration> Load(const ClusterOptions& options);

  // Fails if a site file could not be read in full. Call it before relying on a cluster's settings.
  Status CheckComplete() const { return complete_; }

  // Fails, as kUnsupported, if `key` has the `value` that turns `feature` on.
  Status Refuse(std::string_view feature, std::string_view key, std::string_view value) const;

  // `source` says who set it, for messages.
  void Set(std::string key, std::string value, std::string source = "the command line");

  // Expands ${...} in the value, or in `fallback` if there is no value or an empty one.
  std::string Get(std::string_view key, std::string_view fallback = "") const;
  Result<int64_t> GetInteger(std::string_view key, int64_t fallback) const;

  // "KEY, set by FILE" or "the default for KEY", for messages.
  std::string Origin(std::string_view key) const;

 private:
  struct Property {
    std::string value;
    std::string source;
    bool is_final = false;  // Later site files cannot change it.
  };

  Status AddSiteFiles(const std::string& chosen_folder);
  Status SetZooKeeper(std::string_view address);
  const Property* Find(std::string_view key) const;
  std::optional<std::string> Variable(std::string_view name) const;

  std::map<std::string, Property, std::less<>> properties_;
  Status complete_;
};

}  // namespace hbulk
