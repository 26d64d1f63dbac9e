#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "hbulk/inspect.h"

namespace hbulk {

// A paragraph for each file, with its fault if it has one, and a line of totals.
std::string InspectText(const InspectReport& report);

// The same facts, for --report.
nlohmann::ordered_json InspectJson(const InspectReport& report);

}  // namespace hbulk
