#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "fs/data_node.h"

namespace hbulk {

// Reads files from whichever DataNodes let us. Thread-safe.
class DirectReads {
 public:
  explicit DirectReads(double stall_seconds) : patience_{.reply_seconds = stall_seconds} {}

  // `blocks` are the file's, in order. False if no replica gave some of the bytes.
  bool Read(std::span<const HdfsBlock> blocks, uint64_t offset, std::span<char> out);

 private:
  bool ReadReplica(const Endpoint& node, const HdfsBlock& block, uint64_t offset,
                   std::span<char> out);

  const Patience patience_;
  std::mutex mutex_;
  std::vector<Endpoint> unreachable_;  // So that a firewall costs one wait for each.
};

}  // namespace hbulk
