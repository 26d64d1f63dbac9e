#include "job/turn_queue.h"

#include <atomic>

#include "base/testing.h"

namespace hbulk {
namespace {

TEST(TurnQueue, WritesInOrderWhicheverThreadFinishesFirst) {
  constexpr size_t kTurns = 2000;
  std::vector<size_t> written;
  TurnQueue<std::vector<size_t>> queue(1, 2, [&](Turn, std::vector<size_t>& output, bool) {
    written.append_range(std::exchange(output, {}));
    return Status();
  });
  std::atomic<size_t> next = 0;
  Must(RunWorkers(4, [&](size_t) -> Status {
    std::vector<size_t> output;
    for (size_t index = next++; index < kTurns; index = next++) {
      output.push_back(2 * index);
      TRY(queue.WriteSome({0, index}, output, /*must=*/index % 7 == 0));
      output.push_back(2 * index + 1);
      TRY(queue.Finish({0, index}, output));
    }
    return {};
  }));
  EXPECT_EQ(written.size(), 2 * kTurns);
  EXPECT_TRUE(std::ranges::is_sorted(written));
}

}  // namespace
}  // namespace hbulk
