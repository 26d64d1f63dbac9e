#include "expr/program.h"

#include <algorithm>

namespace hbulk::expr {

Constant Constant::In(const Register& from) {
  const auto first = []<typename T>(const std::vector<T>& list) {
    return list.empty() ? T() : list[0];
  };
  return {from.states[0], first(from.integers), first(from.doubles), first(from.bytes)};
}

void Constant::Fill(Register& out) const {
  std::ranges::fill(out.states, state);
  std::ranges::fill(out.integers, integer);
  std::ranges::fill(out.doubles, real);
  std::ranges::fill(out.bytes, bytes);
}

}  // namespace hbulk::expr
