#pragma once

#include "expr/expression.h"
#include "expr/kernel.h"

namespace hbulk::expr {

struct Decoder {
  Type type;
  Kernel kernel = nullptr;  // Null if the bytes are the value.
};

Decoder DecoderOf(Stored stored);

}  // namespace hbulk::expr
