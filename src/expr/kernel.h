// A kernel computes one operation for every row of a batch. Failure is a state like NULL, so both
// sides of a branch can be computed, and the failures of the side not taken are dropped with it.
#pragma once

#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "expr/arena.h"
#include "expr/values.h"

namespace hbulk::expr {

// Why a row failed: a format, in which {0} and so on are the arguments of that step, and {type}
// is its type. The message is made only if someone asks.
struct Cause {
  const char* format = nullptr;
  size_t step = 0;
};

struct Register : Values {
  Type type = Type::kString;
  std::vector<Cause> causes;  // Sized by the first failure.

  void Resize(size_t rows);
  void Fail(size_t row, Cause cause);

  // Takes a row's state, with its cause.
  void CopyState(size_t row, const Register& from) {
    states[row] = from.states[row];
    if (states[row] == State::kFailed) Fail(row, from.causes[row]);
  }
};

// T is int64_t, double or PaddedView.
template <typename T>
auto& ListOf(auto& values) {
  if constexpr (std::is_same_v<T, PaddedView>) {
    return values.bytes;
  } else if constexpr (std::is_same_v<T, double>) {
    return values.doubles;
  } else {
    return values.integers;
  }
}

// Calls `visit` with a value of the C++ type that holds `type`.
auto VisitType(Type type, auto visit) {
  if (IsBytes(type)) return visit(PaddedView());
  return type == Type::kDouble ? visit(0.0) : visit(int64_t{0});
}

// The order in which Spark looks at arguments. The first that is not a value decides the row.
enum class Order : uint8_t {
  kLeftFirst,
  kRightFirst,
  kFailuresFirst,  // It evaluates them all.
};

// Why a function has no value for a row. Without a format, the row is NULL.
struct NoValue {
  const char* format = nullptr;
};

inline constexpr NoValue kTooLarge = {"the results are larger than 16 MB for one batch of rows"};

template <typename T>
struct Maybe {
  Maybe(T value) : value(value), has_value(true) {}
  Maybe(NoValue why) : why(why) {}

  T value{};
  NoValue why;
  bool has_value = false;
};

struct Call {
  std::span<const Register* const> arguments;
  Register& out;  // Sized for the batch.
  Arena& arena;
  const Values& set;  // Of an IN: sorted, with one kNull state if the list has a NULL.
  size_t step;

  size_t rows() const { return out.size(); }
  void Fail(size_t row, const char* format) const { out.Fail(row, {format, step}); }

  template <typename T>
  void Put(size_t row, T value) const {
    ListOf<T>(out)[row] = value;
  }

  template <typename T>
  void Put(size_t row, Maybe<T> result) const {
    if (result.has_value) [[likely]] {
      Put(row, result.value);
    } else if (result.why.format != nullptr) {
      Fail(row, result.why.format);
    } else {
      out.states[row] = State::kNull;
    }
  }

  // Leaves kValue in the rows where every argument has a value.
  void MergeStates(Order order) const;
};

using Kernel = void (*)(const Call&);

// The message for a failure whose step had these arguments.
std::string Explain(const char* format, Type type, std::span<const Register* const> arguments,
                    size_t row);

namespace internal {

template <typename... In>
void MapRows(const Call& call, auto function) {
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    const std::tuple lists{ListOf<In>(*call.arguments[kIndex]).data()...};
    const State* states = call.out.states.data();
    for (size_t row = 0, rows = call.rows(); row < rows; ++row) {
      if (states[row] == State::kValue) call.Put(row, function(std::get<kIndex>(lists)[row]...));
    }
  }(std::index_sequence_for<In...>());
}

template <auto kFunction, typename Out, typename... In>
void MapFunction(const Call& call, Out (* /*signature*/)(In...)) {
  MapRows<In...>(call, [](In... in) { return kFunction(in...); });
}

template <auto kFunction, typename Out, typename... In>
void MapFunction(const Call& call, Out (* /*signature*/)(Arena&, In...)) {
  MapRows<In...>(call, [&](In... in) { return kFunction(call.arena, in...); });
}

}  // namespace internal

// The kernel of a function of one row's values, which may take an Arena first and return a Maybe.
template <auto kFunction, Order kOrder = Order::kLeftFirst>
void Map(const Call& call) {
  call.MergeStates(kOrder);
  internal::MapFunction<kFunction>(call, kFunction);
}

}  // namespace hbulk::expr
