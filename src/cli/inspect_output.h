#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "hbulk/inspect.h"

namespace hbulk {

// For a path, a paragraph on each file; for a table, its families, regions and faulty files.
std::string InspectText(const InspectReport& report);

// The same facts, for --report.
nlohmann::ordered_json InspectJson(const InspectReport& report);

}  // namespace hbulk
