#include "expr/parser.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.h"
#include "expr/characters.h"
#include "expr/lexer.h"
#include "expr/mistake.h"

namespace hbulk::expr {
namespace {

// How tightly operators bind, as in Spark's grammar.
enum Level : uint8_t { kOr, kAnd, kNot, kPredicate, kComparison, kSum, kProduct, kSign };

struct Infix {
  std::string_view text;
  Level level;
  Syntax syntax = Syntax::kCall;
  bool negated = false;
};

constexpr auto kInfixes = std::to_array<Infix>({
    {"or", kOr, Syntax::kOr},
    {"and", kAnd, Syntax::kAnd},
    {"=", kComparison, Syntax::kEqual},
    {"==", kComparison, Syntax::kEqual},
    {"<>", kComparison, Syntax::kEqual, true},
    {"!=", kComparison, Syntax::kEqual, true},
    {"<=>", kComparison, Syntax::kNullSafeEqual},
    {"<", kComparison, Syntax::kLess},
    {"<=", kComparison, Syntax::kLessOrEqual},
    {">", kComparison, Syntax::kGreater},
    {">=", kComparison, Syntax::kGreaterOrEqual},
    {"+", kSum},
    {"-", kSum},
    {"||", kSum},
    {"*", kProduct},
    {"/", kProduct},
    {"%", kProduct},
    {"div", kProduct},
});

constexpr auto kReserved =
    std::to_array<std::string_view>({"and", "or", "not", "when", "then", "else", "as"});

class Parser {
 public:
  Parser(std::string_view text, Dialect dialect)
      : text_(text), dialect_(dialect), lexer_(text, dialect) {}

  Result<Node> ParseAll() {
    Node node = TRY(ParseFirst());
    if (next_.kind != TokenKind::kEnd) return Expected("an operator or the end");
    return node;
  }

  Result<ListItem> ParseItem() {
    ListItem item{TRY(ParseFirst()), text_.substr(0, end_)};
    if (TRY(Accept("as"))) {
      const Name& name = next_.name;
      if (name.name.empty()) return Expected("a name");
      item.name = name.family ? *name.family + ":" + name.name : name.name;
      TRY(Advance());
    }
    if (next_.kind != TokenKind::kEnd && !At(",")) return Expected("a comma or the end");
    item.size = next_.place.begin;
    return item;
  }

 private:
  Result<Node> ParseFirst() {
    if (text_.size() > kMaxTextSize) {
      return Fail(ErrorCode::kUsage, "the expression is longer than {}", FormatSize(kMaxTextSize));
    }
    TRY(Advance());
    return ParseAt(kOr);
  }

  Status Advance() {
    end_ = next_.place.end;
    next_ = TRY(lexer_.Next());
    return {};
  }

  bool At(std::string_view text) const {
    return (next_.kind == TokenKind::kWord || next_.kind == TokenKind::kSymbol) &&
           next_.text == text;
  }

  Result<bool> Accept(std::string_view text) {
    if (!At(text)) return false;
    TRY(Advance());
    return true;
  }

  Status Expect(std::string_view text) {
    if (At(text)) return Advance();
    std::string upper(text);
    std::ranges::transform(upper, upper.begin(), UpperAscii);
    return Expected(upper);
  }

  Failure Expected(std::string_view what) const {
    return Mistake(text_, next_.place, "expected {}", what);
  }

  Failure TooDeep() const {
    return Mistake(text_, next_.place, "the expression nests more than {} deep", kMaxNesting);
  }

  // A node that starts with the next token.
  Node Start(Syntax syntax) const { return {.syntax = syntax, .place = next_.place}; }

  Status Add(Node& parent, Node operand) const {
    parent.height = std::max(parent.height, operand.height + 1);
    if (parent.height > kMaxNesting) return TooDeep();
    parent.place = {std::min(parent.place.begin, operand.place.begin), end_};
    parent.operands.push_back(std::move(operand));
    return {};
  }

  Status ParseOperand(Node& parent, Level level = kOr) { return Add(parent, TRY(ParseAt(level))); }

  // Makes `node` the first operand of a new one.
  Status Wrap(Node& node, Syntax syntax, std::string_view text = {}) const {
    Node parent{.syntax = syntax, .place = node.place, .text = std::string(text)};
    TRY(Add(parent, std::move(node)));
    node = std::move(parent);
    return {};
  }

  // Takes operators that bind at least as tightly as `level`.
  Result<Node> ParseAt(Level level) {
    if (++depth_ > kMaxNesting) return TooDeep();
    Level tightest = At("not") ? kAnd : kSign;  // Of the operators that may follow.
    Node node = TRY(ParsePrefixed(level));
    while (true) {
      const auto* infix =
          std::ranges::find_if(kInfixes, [&](const Infix& one) { return At(one.text); });
      if (infix != kInfixes.end() && infix->level >= level && infix->level <= tightest) {
        TRY(ParseInfix(node, *infix));
        tightest = infix->level;
      } else if (level <= kPredicate && tightest > kPredicate && AtPredicate()) {
        TRY(ParsePredicate(node));
        tightest = kAnd;
      } else {
        --depth_;
        return node;
      }
    }
  }

  Status ParseInfix(Node& left, const Infix& infix) {
    TRY(Advance());
    // A long chain of these is one wide node.
    const bool chains = infix.level <= kAnd || infix.text == "||";
    if (!chains || left.syntax != infix.syntax || left.text != infix.text) {
      TRY(Wrap(left, infix.syntax, infix.text));
    }
    TRY(ParseOperand(left, static_cast<Level>(infix.level + 1)));
    return infix.negated ? Wrap(left, Syntax::kNot) : Status();
  }

  bool AtPredicate() const {
    return At("is") || At("not") || At("in") || At("between") || At("like");
  }

  Status ParsePredicate(Node& node) {
    const bool is = TRY(Accept("is"));
    const bool negated = TRY(Accept("not"));
    if (is) {
      TRY(Expect("null"));
      TRY(Wrap(node, Syntax::kIsNull));
    } else if (TRY(Accept("in"))) {
      TRY(Wrap(node, Syntax::kIn));
      TRY(Expect("("));
      TRY(ParseList(node));
    } else if (TRY(Accept("between"))) {
      TRY(Wrap(node, Syntax::kBetween));
      TRY(ParseOperand(node, kComparison));
      TRY(Expect("and"));
      TRY(ParseOperand(node, kComparison));
    } else if (TRY(Accept("like"))) {
      TRY(Wrap(node, Syntax::kLike));
      TRY(ParseOperand(node, kComparison));
      TRY(Add(node, TRY(ParseEscape())));
    } else {
      return Expected("IN, BETWEEN or LIKE");
    }
    return negated ? Wrap(node, Syntax::kNot) : Status();
  }

  Result<Node> ParseEscape() {
    if (!TRY(Accept("escape"))) return Node{Syntax::kString, {end_, end_}, "\\"};
    if (next_.kind != TokenKind::kString || next_.text.size() != 1) {
      return Expected("one ASCII character in quotes");
    }
    return ParseLeaf(Syntax::kString);
  }

  // Through the closing parenthesis.
  Status ParseList(Node& parent) {
    do {
      TRY(ParseOperand(parent));
    } while (TRY(Accept(",")));
    if (!TRY(Accept(")"))) return Expected("a comma or )");
    parent.place.end = end_;
    return {};
  }

  Result<Node> ParsePrefixed(Level level) {
    const bool is_not = level <= kNot && At("not");
    if (!is_not && !At("-") && !At("+")) return ParsePrimary();
    Node node = Start(is_not ? Syntax::kNot : Syntax::kCall);
    node.text = next_.text;
    TRY(Advance());
    if (node.text == "-" && next_.kind == TokenKind::kNumber) {
      // The sign is the literal's own, or the least INT would be a BIGINT.
      next_.text.insert(0, "-");
      next_.place.begin = node.place.begin;
      return ParseLeaf(Syntax::kNumber);
    }
    TRY(ParseOperand(node, is_not ? kNot : kSign));
    return node;
  }

  Result<Node> ParseLeaf(Syntax syntax) {
    Node node{syntax, next_.place, std::move(next_.text), std::move(next_.name)};
    TRY(Advance());
    return node;
  }

  Result<Node> ParsePrimary() {
    if (next_.kind == TokenKind::kNumber) return ParseLeaf(Syntax::kNumber);
    if (next_.kind == TokenKind::kString) return ParseLeaf(Syntax::kString);
    if (next_.kind == TokenKind::kBinary) return ParseLeaf(Syntax::kBinary);
    if (next_.kind == TokenKind::kName) return ParseLeaf(Syntax::kColumn);
    if (At("null")) return ParseLeaf(Syntax::kNull);
    if (At("true")) return ParseLeaf(Syntax::kTrue);
    if (At("false")) return ParseLeaf(Syntax::kFalse);
    if (At("case")) return ParseCase();
    if (TRY(Accept("("))) {
      Node node = TRY(ParseAt(kOr));
      TRY(Expect(")"));
      return node;
    }
    if (next_.kind != TokenKind::kWord || std::ranges::contains(kReserved, next_.text)) {
      return Expected("a value");
    }

    Node node = TRY(ParseLeaf(Syntax::kColumn));
    if (dialect_ == Dialect::kPhoenix && next_.kind == TokenKind::kString) {
      node.syntax = Syntax::kCall;
      TRY(Add(node, TRY(ParseLeaf(Syntax::kString))));
      return node;
    }
    if (!TRY(Accept("("))) return node;
    node.syntax = Syntax::kCall;
    if (node.text == "cast") {
      TRY(ParseCast(node));
    } else if (!TRY(Accept(")"))) {
      TRY(ParseList(node));
    }
    node.place.end = end_;
    return node;
  }

  Status ParseCast(Node& node) {
    node.syntax = Syntax::kCast;
    TRY(ParseOperand(node));
    TRY(Expect("as"));
    if (next_.kind != TokenKind::kWord) return Expected("a type");
    node.text = next_.text;
    TRY(Advance());
    return Expect(")");
  }

  Result<Node> ParseCase() {
    Node node = Start(Syntax::kCase);
    TRY(Advance());
    if (!At("when")) {
      node.syntax = Syntax::kSimpleCase;
      TRY(ParseOperand(node));
    }
    do {
      TRY(Expect("when"));
      TRY(ParseOperand(node));
      TRY(Expect("then"));
      TRY(ParseOperand(node));
    } while (At("when"));
    TRY(TRY(Accept("else")) ? ParseOperand(node) : Add(node, Start(Syntax::kNull)));
    TRY(Expect("end"));
    node.place.end = end_;
    return node;
  }

  std::string_view text_;
  Dialect dialect_;
  Lexer lexer_;
  Token next_;
  size_t end_ = 0;  // Of the token before.
  size_t depth_ = 0;
};

}  // namespace

Result<Node> Parse(std::string_view text, Dialect dialect) {
  return Parser(text, dialect).ParseAll();
}

Result<ListItem> ParseListItem(std::string_view list) {
  return Parser(list, Dialect::kSpark).ParseItem();
}

}  // namespace hbulk::expr
