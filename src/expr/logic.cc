#include "expr/logic.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace hbulk::expr {
namespace {

int Compare(int64_t a, int64_t b) { return int{a > b} - int{a < b}; }

// NaN equals itself, and is above every number.
int Compare(double a, double b) {
  if (std::isunordered(a, b)) return int{std::isnan(a)} - int{std::isnan(b)};
  return int{a > b} - int{a < b};
}

constexpr auto kIsBefore = [](auto a, auto b) { return Compare(a, b) < 0; };

template <typename T, typename Relation>
int64_t Holds(T a, T b) {
  return Relation()(Compare(a, b), 0);
}

template <typename T>
void NullSafeEqual(const Call& call) {
  Map<Holds<T, std::equal_to<>>, Order::kFailuresFirst>(call);
  for (size_t row = 0; row < call.rows(); ++row) {
    if (call.out.states[row] != State::kNull) continue;
    call.out.states[row] = State::kValue;
    call.out.integers[row] = call.arguments[0]->states[row] == call.arguments[1]->states[row];
  }
}

// The first operand that fails, or that equals `deciding`, settles a row.
void Connect(const Call& call, int64_t deciding) {
  Register& out = call.out;
  std::ranges::fill(out.states, State::kValue);
  std::ranges::fill(out.integers, 1 - deciding);
  for (const Register* operand : call.arguments) {
    for (size_t row = 0; row < call.rows(); ++row) {
      if (out.integers[row] == deciding || out.states[row] == State::kFailed) continue;
      if (operand->states[row] != State::kValue) {
        out.CopyState(row, *operand);
      } else if (operand->integers[row] == deciding) {
        out.states[row] = State::kValue;
        out.integers[row] = deciding;
      }
    }
  }
}

// Gives each row the state and value of the argument that `choose` returns for it.
void Choose(const Call& call, auto choose) {
  VisitType(call.out.type, [&]<typename T>(T) {
    for (size_t row = 0; row < call.rows(); ++row) {
      const Register& chosen = *call.arguments[choose(row)];
      call.out.CopyState(row, chosen);
      if (chosen.states[row] == State::kValue) ListOf<T>(call.out)[row] = ListOf<T>(chosen)[row];
    }
  });
}

int64_t Invert(int64_t truth) { return 1 - truth; }

}  // namespace

Kernel ComparisonKernel(Syntax comparison, Type type) {
  return VisitType(type, [&]<typename T>(T) -> Kernel {
    switch (comparison) {
      case Syntax::kEqual:
        return Map<Holds<T, std::equal_to<>>>;
      case Syntax::kLess:
        return Map<Holds<T, std::less<>>>;
      case Syntax::kLessOrEqual:
        return Map<Holds<T, std::less_equal<>>>;
      case Syntax::kGreater:
        return Map<Holds<T, std::greater<>>>;
      case Syntax::kGreaterOrEqual:
        return Map<Holds<T, std::greater_equal<>>>;
      default:
        return NullSafeEqual<T>;
    }
  });
}

void SortSet(Values& set) {
  std::ranges::sort(set.integers);
  std::ranges::sort(set.doubles, kIsBefore);
  std::ranges::sort(set.bytes, kIsBefore);
}

void InSet(const Call& call) {
  call.MergeStates(Order::kLeftFirst);
  const Register& sought = *call.arguments[0];
  VisitType(sought.type, [&]<typename T>(T) {
    for (size_t row = 0; row < call.rows(); ++row) {
      if (call.out.states[row] != State::kValue) continue;
      const bool found =
          std::ranges::binary_search(ListOf<T>(call.set), ListOf<T>(sought)[row], kIsBefore);
      call.out.integers[row] = found;
      if (!found && !call.set.states.empty()) call.out.states[row] = State::kNull;
    }
  });
}

void And(const Call& call) { Connect(call, 0); }
void Or(const Call& call) { Connect(call, 1); }
void Not(const Call& call) { Map<Invert>(call); }

void IsNull(const Call& call) {
  call.MergeStates(Order::kLeftFirst);
  for (size_t row = 0; row < call.rows(); ++row) {
    call.out.integers[row] = call.out.states[row] == State::kNull;
    if (call.out.states[row] == State::kNull) call.out.states[row] = State::kValue;
  }
}

void Case(const Call& call) {
  Choose(call, [&](size_t row) {
    size_t at = 0;
    for (; at + 1 < call.arguments.size(); at += 2) {
      const Register& condition = *call.arguments[at];
      if (condition.states[row] == State::kFailed) return at;
      if (condition.states[row] == State::kValue && condition.integers[row] != 0) return at + 1;
    }
    return at;
  });
}

void Coalesce(const Call& call) {
  Choose(call, [&](size_t row) {
    size_t at = 0;
    while (at + 1 < call.arguments.size() && call.arguments[at]->states[row] == State::kNull) ++at;
    return at;
  });
}

}  // namespace hbulk::expr
