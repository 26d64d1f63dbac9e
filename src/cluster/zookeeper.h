#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conf/endpoint.h"
#include "net/patience.h"

namespace hbulk {

// Reads znodes from one server, in a session of its own. A missing znode's entry is empty.
Result<std::vector<std::optional<std::string>>> ReadZnodes(const Endpoint& server,
                                                           const std::vector<std::string>& paths,
                                                           const Patience& patience);

}  // namespace hbulk
