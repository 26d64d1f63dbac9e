#pragma once

#include <string>
#include <string_view>

#include "base/status.h"
#include "expr/syntax.h"

namespace hbulk::expr {

enum class TokenKind : uint8_t {
  kEnd,
  kSymbol,
  kWord,  // A keyword, a function or a plain name.
  kName,  // Quoted, or with a family.
  kNumber,
  kString,
  kBinary,
};

struct Token {
  TokenKind kind = TokenKind::kEnd;
  Place place;
  std::string text;  // A word in lower case; the bytes of a string.
  Name name;         // For kWord and kName.
};

class Lexer {
 public:
  Lexer(std::string_view text, Dialect dialect) : text_(text), dialect_(dialect) {}

  Result<Token> Next();

 private:
  char Peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : 0; }
  bool IsNameQuote(char byte) const;
  size_t WordSize() const;

  Status ReadToken(Token& token);
  Status ReadName(Token& token);
  Result<std::string> ReadQuotedName();
  Result<std::string> ReadString();
  Result<std::string> ReadBinary();
  Status ReadEscape(std::string& out);
  void SkipNumber();

  std::string_view text_;
  Dialect dialect_;
  size_t at_ = 0;
};

}  // namespace hbulk::expr
