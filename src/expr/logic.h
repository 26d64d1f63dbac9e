// Comparisons, and the operations that look at NULL. Arguments that meet have one type.
#pragma once

#include "expr/kernel.h"
#include "expr/syntax.h"

namespace hbulk::expr {

// For kEqual to kGreaterOrEqual.
Kernel ComparisonKernel(Syntax comparison, Type type);

// Puts the values of an IN list in the order that InSet searches.
void SortSet(Values& set);
void InSet(const Call& call);

void And(const Call& call);
void Or(const Call& call);
void Not(const Call& call);
void IsNull(const Call& call);

// The arguments are pairs of a condition and a result, then the result for other rows.
void Case(const Call& call);
void Coalesce(const Call& call);

}  // namespace hbulk::expr
