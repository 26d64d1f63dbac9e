#pragma once

#include <condition_variable>
#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "base/threads.h"

namespace hbulk {

struct Turn {
  size_t stream;
  size_t index;  // From zero in each stream, with no gaps.
};

// Gets outputs that threads make side by side written in order, within each of several streams.
//
// A thread that finishes before its turn leaves its output for the thread ahead to write, and goes
// on with a spare one. Outputs are reused, so their memory stays warm.
template <typename Output>
class TurnQueue {
 public:
  // Writes and clears `output`. Never called twice at once for one stream.
  using Write = std::function<Status(Turn turn, Output& output, bool ends_turn)>;

  // At most `max_waiting` outputs wait for their turn, beside those that threads are filling.
  TurnQueue(size_t streams, size_t max_waiting, Write write)
      : write_(std::move(write)), streams_(streams), spare_(max_waiting) {}

  // Writes part of a turn's output, if that turn has come. With `must`, waits until it has.
  Status WriteSome(Turn turn, Output& output, bool must) {
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return aborted_ || !must || HasCome(turn); });
      if (aborted_) return PeerFailed();
      if (!HasCome(turn)) return {};
    }
    return write_(turn, output, /*ends_turn=*/false);
  }

  // Takes the rest of a turn's output, and leaves `output` cleared or new.
  Status Finish(Turn turn, Output& output) {
    std::unique_lock lock(mutex_);
    Stream& stream = streams_[turn.stream];
    changed_.wait(lock, [&] { return aborted_ || HasCome(turn) || !spare_.empty(); });
    if (aborted_) return PeerFailed();
    if (!HasCome(turn)) {
      stream.waiting[turn.index] = std::exchange(output, std::move(spare_.back()));
      spare_.pop_back();
      return {};
    }
    while (true) {
      lock.unlock();
      TRY(write_(turn, output, /*ends_turn=*/true));
      lock.lock();
      changed_.notify_all();
      turn.index = ++stream.written;
      auto next = stream.waiting.extract(turn.index);
      if (!next) return {};
      spare_.push_back(std::exchange(output, std::move(next.mapped())));
    }
  }

  // Releases all threads after a failure.
  void Abort() {
    const std::scoped_lock lock(mutex_);
    aborted_ = true;
    changed_.notify_all();
  }

 private:
  struct Stream {
    size_t written = 0;
    std::map<size_t, Output> waiting;
  };

  bool HasCome(Turn turn) const { return streams_[turn.stream].written == turn.index; }

  Write write_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Stream> streams_;
  std::vector<Output> spare_;
  bool aborted_ = false;
};

}  // namespace hbulk
