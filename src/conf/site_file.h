#pragma once

#include <string>
#include <vector>

#include "base/status.h"

namespace hbulk {

struct SiteSetting {
  std::string key;
  std::string value;
  bool is_final = false;
};

// Reads one of Hadoop's XML files. Refuses one that draws on other files.
Result<std::vector<SiteSetting>> ReadSiteFile(const std::string& path);

}  // namespace hbulk
