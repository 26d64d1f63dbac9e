#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/patience.h"
#include "conf/endpoint.h"

namespace hbulk {

// Reads znodes from one server, in a session of its own. A missing znode's entry is empty.
Result<std::vector<std::optional<std::string>>> ReadZnodes(const Endpoint& server,
                                                           const std::vector<std::string>& paths,
                                                           const Patience& patience);

}  // namespace hbulk
