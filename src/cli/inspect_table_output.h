// How `inspect` shows a table, and a list of tables and snapshots.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "hbulk/inspect.h"

namespace hbulk {

std::string DdlText(const InspectedTable& table);
std::string TableText(const InspectedTable& table, const std::string& url);
nlohmann::ordered_json TableJson(const InspectedTable& table);

std::string ListingText(const InspectedListing& listing);
nlohmann::ordered_json ListingJson(const InspectedListing& listing);

}  // namespace hbulk
