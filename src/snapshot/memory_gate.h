#pragma once

#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/status.h"

namespace hbulk::snapshot {

// Lets fewer threads read where slices need more than a thread's share of memory. A slice waits
// only for earlier ones, so it cannot hold up a thread whose turn it is to write. Thread-safe.
class MemoryGate : public std::enable_shared_from_this<MemoryGate> {
 public:
  // A slice's claim, until it is destroyed.
  class Ticket {
   public:
    Ticket(std::shared_ptr<MemoryGate> gate, uint64_t number)
        : gate_(std::move(gate)), number_(number) {}
    Ticket(const Ticket&) = delete;
    ~Ticket();

    // Whether this or an earlier claim is above a share. If not, Wait() returns at once.
    bool IsCrowded() const;

    // Until this and all earlier claims fit.
    void Wait() const;

   private:
    std::shared_ptr<MemoryGate> gate_;
    uint64_t number_;
  };

  MemoryGate(uint64_t memory, size_t threads) : memory_(memory), share_(memory / threads) {}

  uint64_t memory() const { return memory_; }
  uint64_t share() const { return share_; }

  // What a slice may use, if it cannot do with less than `need`.
  uint64_t Grant(uint64_t need) const;

  // Call it in the slices' order. `need` must be at most memory().
  std::shared_ptr<const Ticket> Issue(uint64_t need);

 private:
  struct Demand {
    uint64_t memory = 0;
    bool crowded = false;
  };

  // Of the claims up to that one. Needs the mutex.
  Demand DemandUpTo(uint64_t number) const;

  const uint64_t memory_;
  const uint64_t share_;
  std::mutex mutex_;
  std::condition_variable released_;
  std::map<uint64_t, uint64_t> grants_;  // By number.
  uint64_t issued_ = 0;
};

// The refusal of `what`, which is more than all threads have for reading.
Failure NeedsMoreMemory(const std::string& what, uint64_t need, uint64_t memory);

}  // namespace hbulk::snapshot
