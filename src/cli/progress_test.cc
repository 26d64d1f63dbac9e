#include "cli/progress.h"

#include "base/bytes.h"
#include "base/testing.h"

namespace hbulk {
namespace {

TEST(ProgressLine, ShowsShareRateAndTimeLeft) {
  const JobMonitor::Phase phase{.name = "reading", .total = 4 * kGiB, .done = kGiB, .seconds = 32};
  EXPECT_EQ(ProgressLine(phase, 8),
            "reading  [##      ]  25%  1.0 GB of 4.0 GB  32.0 MB/s  1 min 36 s left");
  EXPECT_EQ(ProgressLine(phase, 0), "reading  25%  1.0 GB of 4.0 GB  32.0 MB/s  1 min 36 s left");
}

TEST(ProgressLine, PromisesNoEndWithoutATotal) {
  EXPECT_EQ(ProgressLine({.name = "reading", .done = 10 * kMiB, .seconds = 2}, 8),
            "reading  10.0 MB  5.0 MB/s");
  EXPECT_EQ(ProgressLine({.name = "sorting", .seconds = 7500}, 8), "sorting  2 h 5 min");
}

}  // namespace
}  // namespace hbulk
