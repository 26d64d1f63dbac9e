#pragma once

#include <string_view>

#include "expr/kernel.h"

namespace hbulk::expr {

// Null if the pattern is sound; otherwise what is wrong with it.
const char* CheckPattern(std::string_view pattern, char escape);

// The pattern must be sound.
bool Matches(std::string_view text, std::string_view pattern, char escape);

// The arguments are the text, the pattern and the escape character.
void Like(const Call& call);

}  // namespace hbulk::expr
