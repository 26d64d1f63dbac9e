// An expression as it was written, before names and types are resolved.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace hbulk::expr {

enum class Dialect : uint8_t {
  kSpark,    // "a" is a string.
  kPhoenix,  // "a" and f.a are names, '' in a string is a quote, and DATE 'x' is a call.
};

// A column as an expression names it, with quoting undone: `a`, or `family:a`.
struct Name {
  std::optional<std::string> family;
  std::string name;
  bool quoted = false;  // Of the last part.
};

// Byte offsets into the text.
struct Place {
  size_t begin = 0;
  size_t end = 0;
};

enum class Syntax : uint8_t {
  kColumn,

  // Literals.
  kNull,
  kTrue,
  kFalse,
  kNumber,  // `text` is as written, with its sign and suffix.
  kString,  // `text` is the bytes.
  kBinary,

  // A NOT in NOT IN, IS NOT NULL, <> and the like is a kNot above the rest.
  kNot,
  kAnd,  // Two or more operands.
  kOr,
  kEqual,
  kNullSafeEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kIsNull,
  kIn,       // The value, then the list.
  kBetween,  // The value, low and high.
  kLike,     // The value, the pattern and the escape character, a kString.

  kCall,        // `text` is the function in lower case, or an operator: + - * / % div ||
  kCast,        // `text` is the type in lower case.
  kCase,        // Pairs of WHEN and THEN, then ELSE, which may be an unwritten kNull.
  kSimpleCase,  // The value to compare, then the same.
};

struct Node {
  Syntax syntax;
  Place place;
  std::string text;
  Name column;
  std::vector<Node> operands;
  size_t height = 1;  // The parser limits it, so walking a tree by recursion is safe.
};

}  // namespace hbulk::expr
