#include "base/machine.h"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/strings.h"

namespace hbulk {
namespace {

namespace fs = std::filesystem;

// The folders whose limits bind this process: its cgroup and all above, in version 1 and 2.
std::vector<fs::path> CgroupFolders(std::string_view controller) {
  std::vector<fs::path> folders;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const auto parts = Split(line, ':');
    if (parts.size() < 3) continue;
    if (!parts[1].empty() && !std::ranges::contains(Split(parts[1], ','), controller)) continue;
    folders.push_back(fs::path("/sys/fs/cgroup") / parts[1]);
    for (const fs::path& name : fs::path(parts[2]).relative_path()) {
      folders.push_back(folders.back() / name);
    }
  }
  return folders;
}

// Empty for a missing file, and for "max" and -1, which mean no limit.
std::optional<uint64_t> NumberIn(const fs::path& file, size_t word = 0) {
  std::ifstream in(file);
  std::string text;
  for (size_t i = 0; i <= word; ++i) in >> text;
  return ParseInteger<uint64_t>(text);
}

}  // namespace

size_t AvailableCpus() {
  cpu_set_t allowed;
  size_t cpus = ::sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  const auto limit = [&](std::optional<uint64_t> quota, std::optional<uint64_t> period) {
    if (quota && period > 0U) cpus = std::min(cpus, (*quota + *period - 1) / *period);
  };
  for (const fs::path& folder : CgroupFolders("cpu")) {
    limit(NumberIn(folder / "cpu.max"), NumberIn(folder / "cpu.max", 1));
    limit(NumberIn(folder / "cpu.cfs_quota_us"), NumberIn(folder / "cpu.cfs_period_us"));
  }
  return std::max<size_t>(cpus, 1);
}

uint64_t AvailableMemory() {
  uint64_t memory = 0;
  std::ifstream info("/proc/meminfo");
  for (std::string word; info >> word && word != "MemAvailable:";) {
  }
  info >> memory;
  memory *= kKiB;
  for (const fs::path& folder : CgroupFolders("memory")) {
    for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
      memory = std::min(memory, NumberIn(folder / name).value_or(memory));
    }
  }
  return memory;
}

size_t OpenFileLimit() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

}  // namespace hbulk
