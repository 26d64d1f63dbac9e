#include "snapshot/memory_gate.h"

#include <algorithm>

#include "base/strings.h"

namespace hbulk::snapshot {
namespace {

// For reading ahead, and for blocks that are larger than was expected.
uint64_t WithMargin(uint64_t need) { return need + need / 4; }

}  // namespace

uint64_t MemoryGate::Grant(uint64_t need) const {
  return std::clamp(WithMargin(need), share_, memory_);
}

std::shared_ptr<const MemoryGate::Ticket> MemoryGate::Issue(uint64_t need) {
  const std::scoped_lock lock(mutex_);
  grants_[issued_] = Grant(need);
  return std::make_shared<Ticket>(shared_from_this(), issued_++);
}

MemoryGate::Demand MemoryGate::DemandUpTo(uint64_t number) const {
  Demand demand;
  for (const auto& [other, grant] : grants_) {
    if (other > number) break;
    demand = {demand.memory + grant, demand.crowded || grant > share_};
  }
  return demand;
}

MemoryGate::Ticket::~Ticket() {
  const std::scoped_lock lock(gate_->mutex_);
  gate_->grants_.erase(number_);
  gate_->released_.notify_all();
}

bool MemoryGate::Ticket::IsCrowded() const {
  const std::scoped_lock lock(gate_->mutex_);
  return gate_->DemandUpTo(number_).crowded;
}

// Any number of shares fit, as a thread reads one slice at a time.
void MemoryGate::Ticket::Wait() const {
  std::unique_lock lock(gate_->mutex_);
  gate_->released_.wait(lock, [this] {
    const Demand demand = gate_->DemandUpTo(number_);
    return !demand.crowded || demand.memory <= gate_->memory_;
  });
}

// Reading's part of --memory grows at least in proportion to it.
Failure NeedsMoreMemory(const std::string& what, uint64_t need, uint64_t memory) {
  return Fail(ErrorCode::kUnsupported, "{} would take about {}, and --memory leaves {} for reading",
              what, FormatSize(need), FormatSize(memory))
      .Advise("Give --memory {} times as much.",
              WithMargin(need) / std::max<uint64_t>(memory, 1) + 1);
}

}  // namespace hbulk::snapshot
