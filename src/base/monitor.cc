#include "hbulk/monitor.h"

#include "base/clock.h"
#include "base/status.h"

namespace hbulk {

JobMonitor::Phase JobMonitor::CurrentPhase() const {
  Phase phase = phases_.back();
  phase.done = done_.load();
  phase.seconds = MonotonicSeconds() - phase_start_;
  return phase;
}

std::vector<JobMonitor::Phase> JobMonitor::Phases() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Phase> phases = phases_;
  if (!phases.empty()) phases.back() = CurrentPhase();
  return phases;
}

void JobMonitor::BeginPhase(std::string name, uint64_t total, Unit unit) {
  const std::scoped_lock lock(mutex_);
  if (!phases_.empty()) phases_.back() = CurrentPhase();
  phases_.push_back({.name = std::move(name), .unit = unit, .total = total});
  phase_start_ = MonotonicSeconds();
  done_.store(0);
}

Status JobMonitor::CheckCancelled() const {
  if (cancelled_.load()) return Fail(ErrorCode::kCancelled, "interrupted");
  return {};
}

}  // namespace hbulk
