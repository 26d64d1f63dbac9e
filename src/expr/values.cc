#include "expr/values.h"

#include <array>
#include <utility>

namespace hbulk::expr {

std::string_view NameOf(Type type) {
  constexpr std::array kNames = {"BOOLEAN", "INT", "BIGINT", "DOUBLE", "STRING", "BINARY"};
  return kNames.at(std::to_underlying(type));
}

}  // namespace hbulk::expr
