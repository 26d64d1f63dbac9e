#include "net/patience.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/clock.h"

namespace hbulk {

Backoff::Backoff(const Patience& patience) : patience_(patience), start_(MonotonicSeconds()) {}

Result<bool> Backoff::Pause() const {
  TRY(patience_.CheckCancelled());
  const double waited = MonotonicSeconds() - start_;
  if (waited >= patience_.retry_seconds) return false;
  std::this_thread::sleep_for(std::chrono::duration<double>(std::clamp(waited / 16, 0.01, 0.5)));
  TRY(patience_.CheckCancelled());
  return true;
}

}  // namespace hbulk
