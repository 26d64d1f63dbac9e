// How long to wait for a cluster.
#pragma once

#include "base/status.h"
#include "hbulk/monitor.h"

namespace hbulk {

struct Patience {
  double reply_seconds = 0;  // For one exchange with one server.
  double retry_seconds = 0;  // For a failure to pass.
  // Cancelling it ends every wait. Null for tidying up, which must outlast a cancellation.
  const JobMonitor* monitor = nullptr;

  Status CheckCancelled() const {
    return monitor != nullptr ? monitor->CheckCancelled() : Status();
  }
};

// Paces attempts: quick at first, since most waits are short, then in proportion to the wait.
class Backoff {
 public:
  explicit Backoff(const Patience& patience);

  // Sleeps. False, without sleeping, once the time for retries is up.
  Result<bool> Pause() const;

 private:
  Patience patience_;
  double start_;
};

// Whether trying again may help: a connection failed, or a server or region was not ready.
inline bool MayPass(const Error& error) { return error.code == ErrorCode::kIo; }

// Repeats `attempt` while its failure may pass and patience lasts.
template <typename Attempt>
auto Retry(const Patience& patience, Attempt attempt) -> decltype(attempt()) {
  for (const Backoff backoff(patience);;) {
    auto result = attempt();
    if (result || !MayPass(result.error()) || !TRY(backoff.Pause())) return result;
  }
}

}  // namespace hbulk
