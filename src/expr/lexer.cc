#include "expr/lexer.h"

#include <simdutf.h>

#include <array>
#include <charconv>

#include "base/escape.h"
#include "expr/characters.h"
#include "expr/mistake.h"

namespace hbulk::expr {
namespace {

// Longer ones first.
constexpr auto kSymbols =
    std::to_array<std::string_view>({"<=>", "<=", ">=", "<>", "!=", "==", "||", "<", ">", "=", "+",
                                     "-", "*", "/", "%", "(", ")", ","});

bool IsWordByte(char byte) {
  const char lower = LowerAscii(byte);
  return IsDigit(byte) || (lower >= 'a' && lower <= 'z') || byte == '_' || !IsAscii(byte);
}

// The number that the first `digits` bytes of `text` make.
std::optional<char32_t> CodeIn(std::string_view text, size_t digits, int base) {
  uint32_t code = 0;
  if (text.size() < digits) return std::nullopt;
  const char* end = text.data() + digits;
  if (std::from_chars(text.data(), end, code, base).ptr != end) return std::nullopt;
  return code;
}

}  // namespace

Result<Token> Lexer::Next() {
  while (IsSpace(Peek())) ++at_;
  Token token{.place = {.begin = at_}};
  if (at_ < text_.size()) TRY(ReadToken(token));
  token.place.end = at_;
  return token;
}

bool Lexer::IsNameQuote(char byte) const {
  return byte == '`' || (byte == '"' && dialect_ == Dialect::kPhoenix);
}

size_t Lexer::WordSize() const {
  size_t size = 0;
  while (IsWordByte(Peek(size))) ++size;
  return size;
}

Status Lexer::ReadToken(Token& token) {
  const size_t begin = at_;
  const char first = Peek();
  if (LowerAscii(first) == 'x' && Peek(1) == '\'') {
    token.kind = TokenKind::kBinary;
    token.text = TRY(ReadBinary());
  } else if ((IsDigit(first) && Peek(WordSize()) != ':') || (first == '.' && IsDigit(Peek(1)))) {
    SkipNumber();
    token.kind = TokenKind::kNumber;
    token.text = text_.substr(begin, at_ - begin);
  } else if (IsWordByte(first) || IsNameQuote(first)) {
    return ReadName(token);
  } else if (first == '\'' || first == '"') {
    token.kind = TokenKind::kString;
    token.text = TRY(ReadString());
  } else if (first == '-' && Peek(1) == '-') {
    return Mistake(text_, {at_, at_ + 2}, "an expression cannot hold a comment")
        .Advise("To subtract a negative number, put a space between the signs.");
  } else {
    const auto* symbol = std::ranges::find_if(
        kSymbols, [&](std::string_view one) { return text_.substr(at_).starts_with(one); });
    if (symbol == kSymbols.end()) {
      return Mistake(text_, {at_, at_ + 1}, "{} has no meaning here", Quoted({&first, 1}))
          .Advise("If it is part of a name, put the name in backticks.");
    }
    token.kind = TokenKind::kSymbol;
    token.text = *symbol;
    at_ += symbol->size();
  }
  return {};
}

// Takes in any suffix, which the binder judges.
void Lexer::SkipNumber() {
  at_ += WordSize();
  if (Peek() == '.') {
    ++at_;
    at_ += WordSize();
  }
  if (LowerAscii(text_[at_ - 1]) == 'e' && (Peek() == '-' || Peek() == '+') && IsDigit(Peek(1))) {
    ++at_;
    at_ += WordSize();
  }
}

Status Lexer::ReadName(Token& token) {
  Name& name = token.name;
  const auto read_part = [&]() -> Result<std::string> {
    name.quoted = IsNameQuote(Peek());
    if (name.quoted) return ReadQuotedName();
    const std::string_view word = text_.substr(at_, WordSize());
    at_ += word.size();
    if (word.empty()) return Mistake(text_, {at_, at_}, "a qualifier must follow the colon");
    return std::string(word);
  };

  const bool in_backticks = Peek() == '`';
  std::string part = TRY(read_part());
  if (Peek() == ':' || (Peek() == '.' && dialect_ == Dialect::kPhoenix)) {
    ++at_;
    name.family = FromBinary(part);
    part = TRY(read_part());
  } else if (const size_t colon = part.find(':'); in_backticks && colon != std::string::npos) {
    name.family = FromBinary(part.substr(0, colon));
    part.erase(0, colon + 1);
  }
  name.name = FromBinary(part);
  token.kind = name.quoted || name.family ? TokenKind::kName : TokenKind::kWord;
  token.text = InLowerCase(part);
  return {};
}

Result<std::string> Lexer::ReadQuotedName() {
  const size_t begin = at_;
  const char quote = text_[at_++];
  std::string name;
  while (at_ < text_.size()) {
    const char byte = text_[at_++];
    if (byte == quote) {
      if (Peek() != quote) return name;
      ++at_;
    }
    name += byte;
  }
  return Mistake(text_, {begin, at_}, "this name has no closing {}", quote);
}

Result<std::string> Lexer::ReadString() {
  const size_t begin = at_;
  const char quote = text_[at_++];
  std::string bytes;
  while (at_ < text_.size()) {
    const char byte = text_[at_++];
    if (byte == '\\' && at_ < text_.size()) {
      TRY(ReadEscape(bytes));
      continue;
    }
    if (byte == quote) {
      if (Peek() != quote) return bytes;
      // Spark 3 reads two strings and joins them, which is never what was meant.
      if (dialect_ == Dialect::kSpark) {
        return Mistake(text_, {at_ - 1, at_ + 1}, "a doubled quote is not an escape")
            .Advise("Write \\{} for a quote.", quote);
      }
      ++at_;
    }
    bytes += byte;
  }
  return Mistake(text_, {begin, at_}, "this string has no closing {}", quote);
}

Result<std::string> Lexer::ReadBinary() {
  const size_t begin = at_++;
  const std::string digits = TRY(ReadString());
  std::string bytes((digits.size() + 1) / 2, '\0');
  if (!StoreUnhexed(bytes.data(), digits)) {
    return Mistake(text_, {begin, at_}, "X'...' takes only hexadecimal digits");
  }
  return bytes;
}

// Starts after the backslash.
Status Lexer::ReadEscape(std::string& out) {
  const size_t begin = at_ - 1;
  const std::string_view rest = text_.substr(at_);
  const char letter = text_[at_++];
  const size_t digits = letter == 'u' ? 4 : 8;
  if (auto code = CodeIn(rest.substr(1), digits, 16); code && LowerAscii(letter) == 'u') {
    at_ += digits;
    const auto low = Peek() == '\\' && Peek(1) == 'u' ? CodeIn(text_.substr(at_ + 2), 4, 16) : 0;
    if (*code >> 10 == 0xD800 >> 10 && low.value_or(0) >> 10 == 0xDC00 >> 10) {
      code = 0x10000 + ((*code & 0x3FF) << 10 | (*low & 0x3FF));
      at_ += 6;
    }
    std::array<char, 4> utf8{};
    const size_t size = simdutf::convert_utf32_to_utf8(&*code, 1, utf8.data());
    if (size == 0) return Mistake(text_, {begin, at_}, "there is no such character");
    out.append(utf8.data(), size);
  } else if (const auto octal = CodeIn(rest, 3, 8); octal && *octal < 0x80) {
    at_ += 2;
    out += static_cast<char>(*octal);
  } else if (letter == 'x' && CodeIn(rest.substr(1), 2, 16)) {
    // Spark drops the backslash, which is never what an HBase user meant.
    return Mistake(text_, {begin, at_ + 2}, "a string has no \\x escape")
        .Advise("Write bytes as X'{}', and join them to text with ||.", rest.substr(1, 2));
  } else {
    constexpr std::string_view kLetters = "0bnrtZ";
    constexpr std::string_view kMeanings("\0\b\n\r\t\x1A", kLetters.size());
    if (letter == '%' || letter == '_') out += '\\';  // Left for LIKE.
    out += kLetters.contains(letter) ? kMeanings[kLetters.find(letter)] : letter;
  }
  return {};
}

}  // namespace hbulk::expr
