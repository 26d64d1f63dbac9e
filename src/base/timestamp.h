#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace hbulk {

// A cell's timestamp, from epoch milliseconds or ISO 8601:
//
//   2020-06-01[(T| )10:00[:03[.250]][Z|+02|+02:00|+0200]]
//
// No zone means UTC, and digits past the millisecond are dropped. Empty for anything else, and for
// what HBase cannot store: times before 1970, and the largest long, which it takes to mean "now".
std::optional<int64_t> ParseTimestamp(std::string_view text);

}  // namespace hbulk
