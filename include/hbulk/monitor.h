#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "hbulk/error.h"

namespace hbulk {

// Links a running job to its front end: progress one way, cancellation the other. Thread-safe.
class JobMonitor {
 public:
  enum class Unit { kBytes, kFiles };

  struct Phase {
    std::string name;  // Such as "reading".
    Unit unit = Unit::kBytes;
    uint64_t total = 0;  // Zero when unknown.
    uint64_t done = 0;
    double seconds = 0;
  };

  // The phases begun so far; the last is the current one.
  std::vector<Phase> Phases() const;

  // Makes the job clean up and return kCancelled. Safe in a signal handler.
  void Cancel() { cancelled_.store(true); }

  // For the job itself.
  void BeginPhase(std::string name, uint64_t total, Unit unit = Unit::kBytes);
  void Advance(uint64_t amount) { done_.fetch_add(amount, std::memory_order_relaxed); }
  Status CheckCancelled() const;

 private:
  Phase CurrentPhase() const;

  mutable std::mutex mutex_;
  std::vector<Phase> phases_;
  double phase_start_ = 0;
  std::atomic<uint64_t> done_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace hbulk
