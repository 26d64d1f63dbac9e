#pragma once

#include <vector>

#include "expr/builder.h"

namespace hbulk::expr {

// Refuses a kCall of a function that does not exist, or with the wrong number of arguments.
Status CheckCall(std::string_view text, const Node& call);

// Picks the overload for a checked call, and casts the arguments for it.
Result<Term> ApplyFunction(Builder& builder, const Node& call, std::vector<Term> arguments);

// The arguments are pairs of a condition and a result, then the result for other rows.
Result<Term> ApplyCase(Builder& builder, std::vector<Term> arguments, Place place);

}  // namespace hbulk::expr
