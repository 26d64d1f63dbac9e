#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "expr/kernel.h"

namespace hbulk::expr {

// One way to call a function or an operator. A call takes the overload whose first parameter has
// the type of its first argument, or else the first that the argument can be cast to.
struct Overload {
  std::string_view name;
  std::vector<Type> parameters;
  Type result;
  Kernel kernel;

  // Whether the arguments are first cast to the widest of their types, as those of + are.
  bool widens = false;

  // A constant second argument outside these bounds is a mistake.
  int64_t least = std::numeric_limits<int64_t>::min();
  int64_t most = std::numeric_limits<int64_t>::max();
};

std::vector<Overload> ArithmeticOverloads();
std::vector<Overload> StringOverloads();
std::vector<Overload> EncodingOverloads();
std::vector<Overload> HashOverloads();

// These take any number of arguments.
void Concat(const Call& call);
void XxHash64(const Call& call);

}  // namespace hbulk::expr
