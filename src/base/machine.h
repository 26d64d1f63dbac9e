// What this process may use of the machine, inside a container too.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hbulk {

size_t AvailableCpus();
uint64_t AvailableMemory();
size_t OpenFileLimit();

}  // namespace hbulk
