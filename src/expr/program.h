#pragma once

#include <optional>
#include <vector>

#include "expr/arena.h"
#include "expr/kernel.h"

namespace hbulk::expr {

struct Constant {
  State state = State::kValue;
  int64_t integer = 0;
  double real = 0;
  PaddedView bytes;

  // The value of the first row.
  static Constant In(const Register& from);

  // Gives every row of `out` this value.
  void Fill(Register& out) const;
};

// Fills the register of the same index: with a constant, an input, or a kernel's result.
struct Step {
  Type type;
  std::optional<Constant> constant;
  std::optional<size_t> slot;
  Kernel kernel = nullptr;
  std::vector<size_t> arguments;  // Earlier steps.
  Values set;
};

struct Program {
  std::vector<Step> steps;
  size_t result = 0;
  Type type = Type::kString;
  Arena constants;
};

}  // namespace hbulk::expr
