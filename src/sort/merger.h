#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sort/run.h"

namespace hbulk {

// Merges one key range of several runs, with a tree of losers. Not thread-safe.
class Merger {
 public:
  // `range` must outlive the merger.
  static Result<Merger> Open(const Runs& runs, const KeyRange& range);

  // The next fragment, or a null one at the end or after a failure. Its bytes outlast one further
  // call, so a caller can look ahead by one.
  Fragment Next() {
    if (std::exchange(started_, true) && inputs_[tree_[0].input].current) Replay();
    return inputs_[tree_[0].input].current;
  }

  // To be checked once Next() has returned null.
  const Status& status() const { return status_; }

 private:
  struct Input {
    std::unique_ptr<RunCursor> cursor;
    Fragment current;
    std::span<const Fragment> ahead;
  };

  struct Player {
    uint64_t prefix;  // Eight bytes of the input's current key, after the range's shared prefix.
    uint64_t input;
  };

  Merger() = default;

  // Moves to the input's next fragment and returns its prefix.
  uint64_t Advance(Input& input) {
    if (input.ahead.empty() && !Refill(input)) [[unlikely]] {
      return UINT64_MAX;
    }
    input.current = input.ahead.front();
    input.ahead = input.ahead.subspan(1);
    // The blocks of many spilled runs outgrow a core's own cache.
    const char* const next = input.ahead.empty() ? input.current.data() : input.ahead[0].data();
    for (size_t line = 0; line < 3; ++line) __builtin_prefetch(next + 64 * line);
    const PaddedView key = input.current.key().Skip(shared_prefix_);
    const auto word = LoadBig<uint64_t>(key.data());
    return key.size() >= sizeof(word) ? word : word & ~(UINT64_MAX >> (8 * key.size()));
  }

  // Advances the winner, and plays its matches again.
  void Replay() {
    Player winner = tree_[0];
    winner.prefix = Advance(inputs_[winner.input]);
    for (size_t node = (winner.input + inputs_.size()) / 2; node > 0; node /= 2) {
      // Who wins is a coin toss, so select by mask rather than by branch.
      Player& other = tree_[node];
      const uint64_t swap = -uint64_t{Beats(other, winner)};
      const Player difference{(other.prefix ^ winner.prefix) & swap,
                              (other.input ^ winner.input) & swap};
      other = {other.prefix ^ difference.prefix, other.input ^ difference.input};
      winner = {winner.prefix ^ difference.prefix, winner.input ^ difference.input};
    }
    tree_[0] = winner;
  }

  bool Beats(Player a, Player b) const {
    if (a.prefix == b.prefix) [[unlikely]] {
      return BeatsOnTie(a, b);
    }
    return a.prefix < b.prefix;
  }

  bool BeatsOnTie(Player a, Player b) const;
  bool Refill(Input& input);
  Player Play(size_t node);

  std::vector<Input> inputs_;
  std::vector<Player> tree_;  // The winner, then each match's loser.
  size_t shared_prefix_ = 0;
  bool started_ = false;
  Status status_;
};

}  // namespace hbulk
