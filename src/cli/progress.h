#pragma once

#include <cstddef>
#include <string>
#include <thread>

#include "hbulk/monitor.h"

namespace hbulk {

// "reading  42%  176 MB of 420 MB  850 MB/s  3 s left", with a bar if `bar_width` is not zero.
std::string ProgressLine(const JobMonitor::Phase& phase, size_t bar_width);

// "0.42 s", "12 s", "3 min 20 s", "2 h 5 min".
std::string FormatDuration(double seconds);

// While it lives, shows a job's progress on stderr: a bar on a terminal, otherwise a line now and
// then. A short job shows nothing.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(const JobMonitor& monitor);

 private:
  std::jthread thread_;
};

}  // namespace hbulk
