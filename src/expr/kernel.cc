#include "expr/kernel.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/escape.h"

namespace hbulk::expr {
namespace {

bool AllValues(const Register* argument, size_t rows) {
  uint8_t seen = 0;
  for (const State state : std::span(argument->states).first(rows))
    seen |= std::to_underlying(state);
  return seen == std::to_underlying(State::kValue);
}

std::string Shown(const Register& argument, size_t row) {
  if (argument.states[row] != State::kValue) return "NULL";
  if (IsBytes(argument.type)) return Quoted(argument.bytes[row]);
  return argument.type == Type::kDouble ? fmt::to_string(argument.doubles[row])
                                        : fmt::to_string(argument.integers[row]);
}

}  // namespace

void Register::Resize(size_t rows) {
  states.resize(rows);
  VisitType(type, [&]<typename T>(T) { ListOf<T>(*this).resize(rows); });
}

void Register::Fail(size_t row, Cause cause) {
  causes.resize(size());
  causes[row] = cause;
  states[row] = State::kFailed;
}

void Call::MergeStates(Order order) const {
  std::ranges::fill(out.states, State::kValue);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Register* argument =
        arguments[order == Order::kRightFirst ? arguments.size() - 1 - i : i];
    if (AllValues(argument, rows())) continue;
    for (size_t row = 0; row < rows(); ++row) {
      const bool decides = order == Order::kFailuresFirst ? argument->states[row] > out.states[row]
                                                          : out.states[row] == State::kValue;
      if (decides) out.CopyState(row, *argument);
    }
  }
}

std::string Explain(const char* format, Type type, std::span<const Register* const> arguments,
                    size_t row) {
  constexpr size_t kMostShown = 3;
  fmt::dynamic_format_arg_store<fmt::format_context> shown;
  for (const Register* argument : arguments | std::views::take(kMostShown)) {
    shown.push_back(Shown(*argument, row));
  }
  shown.push_back(fmt::arg("type", std::string(NameOf(type))));
  return fmt::vformat(format, shown);
}

}  // namespace hbulk::expr
