#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "fs/file_system.h"
#include "hbulk/monitor.h"

namespace hbulk {

// Keeps the bytes that a job moves to a steady rate. Thread-safe.
class Throttle {
 public:
  // Null for a rate of zero, which is no limit. `monitor` must outlive the result.
  static std::shared_ptr<Throttle> Make(uint64_t bytes_a_second, const JobMonitor& monitor);

  Throttle(uint64_t bytes_a_second, const JobMonitor& monitor)
      : rate_(bytes_a_second), monitor_(monitor) {}

  // The most to move at once: a tenth of a second's worth, so that traffic does not come in bursts.
  size_t piece_size() const { return std::max<uint64_t>(rate_ / 10, 1); }

  // Waits until that many more bytes may move.
  Status Await(size_t bytes);

 private:
  const uint64_t rate_;
  const JobMonitor& monitor_;
  std::mutex mutex_;
  double free_at_ = 0;
};

// `inner`, with all that is read from and written to its files passing through `throttle`, if any.
std::shared_ptr<FileSystem> Throttled(std::shared_ptr<FileSystem> inner,
                                      std::shared_ptr<Throttle> throttle);

}  // namespace hbulk
