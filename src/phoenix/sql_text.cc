#include "phoenix/sql_text.h"

#include <algorithm>
#include <cctype>

#include "base/strings.h"
#include "phoenix/text.h"

namespace hbulk::phoenix {
namespace {

constexpr int kMaxDepth = 200;

bool IsWordByte(char byte) {
  return byte == '_' || static_cast<uint8_t>(byte) >= 0x80 || std::isalnum(byte) != 0;
}

// Reads what Phoenix prints of a parsed expression. After a failure its place is undefined.
class Parser {
 public:
  explicit Parser(std::string_view sql) : rest_(sql) {}

  bool AtEnd() { return (rest_ = Trim(rest_)).empty(); }
  std::string_view rest() const { return Trim(rest_); }

  bool Take(std::string_view token) {
    if (AtEnd() || !EqualIgnoringCase(rest_.substr(0, token.size()), token)) return false;
    if (IsWordByte(token.back()) && rest_.size() > token.size() &&
        IsWordByte(rest_[token.size()])) {
      return false;
    }
    rest_.remove_prefix(token.size());
    return true;
  }

  std::vector<NamePart> Name() {
    AtEnd();
    size_t end = 0;
    for (bool quoted = false; end < rest_.size(); ++end) {
      quoted ^= rest_[end] == '"';
      if (!quoted && rest_[end] != '"' && rest_[end] != '.' && !IsWordByte(rest_[end])) break;
    }
    return SplitName(Cut(end), ".");
  }

  bool Constant(const Type& type, Buffer& out) {
    if (Take("NULL")) return true;
    if (!type.array) return Scalar(type, out);
    if (!Take("ARRAY") || !Take("[")) return false;
    ArrayBuilder array;
    do {
      if (!Constant(type.Element(), array.element())) return false;
      array.EndElement();
    } while (Take(","));
    return Take("]") && array.AppendValue(type, out) == nullptr;
  }

  bool Equalities(Table& view, int depth = 0) {
    do {
      const bool ok = Take("(") ? depth < kMaxDepth && Equalities(view, depth + 1) && Take(")")
                                : Equality(view);
      if (!ok) return false;
    } while (Take("AND"));
    return true;
  }

 private:
  std::string_view Cut(size_t size) {
    const std::string_view front = rest_.substr(0, size);
    rest_.remove_prefix(front.size());
    return front;
  }

  std::optional<std::string> String() {
    if (!Take("'")) return std::nullopt;
    std::string text;
    while (!rest_.empty()) {
      char byte = Cut(1)[0];
      if (byte == '\'' && !rest_.starts_with('\'')) return text;
      if (byte == '\'') Cut(1);
      if (byte == '\\') {
        const size_t escape =
            rest_.empty() ? std::string::npos : std::string_view("ntbrf\"'\\").find(rest_[0]);
        if (escape == std::string::npos) return std::nullopt;
        byte = "\n\t\b\r\f\"'\\"[escape];
        Cut(1);
      }
      text += byte;
    }
    return std::nullopt;
  }

  // Phoenix prints -3 as (3 * -1).
  std::optional<std::string> Number() {
    const bool negated = Take("(");
    AtEnd();
    const std::string number(Cut(rest_.find_first_not_of("0123456789.eE+-")));
    if (number.empty() || (negated && !(Take("*") && Take("-1") && Take(")")))) return std::nullopt;
    return negated ? "-" + number : number;
  }

  // The arguments of TO_DATE. Phoenix may print those left out as null.
  std::optional<std::string> DateCall(TextOptions& options) {
    if (!Take("(")) return std::nullopt;
    std::optional<std::string> arguments[3] = {String(), "", ""};
    for (size_t i = 1; i < 3 && Take(","); ++i) {
      if (!Take("NULL")) arguments[i] = String();
    }
    if (!arguments[1] || !arguments[2] || !Take(")")) return std::nullopt;
    const Result<DateFormat> format = DateFormat::Make(*arguments[1], *arguments[2]);
    if (!format) return std::nullopt;
    options.date = options.time = options.timestamp = *format;
    return arguments[0];
  }

  std::optional<std::string> InstantText(TextOptions& options) {
    if (Take("TO_DATE") || Take("TO_TIME") || Take("TO_TIMESTAMP")) return DateCall(options);
    for (const std::string_view word :
         {"DATE", "TIME", "TIMESTAMP", "UNSIGNED_DATE", "UNSIGNED_TIME", "UNSIGNED_TIMESTAMP"}) {
      if (Take(word)) break;
    }
    return String();
  }

  bool Scalar(const Type& type, Buffer& out) {
    TextOptions options{.binary =
                            type.IsBinary() && Take("X") ? BinaryText::kHex : BinaryText::kRaw};
    std::optional<std::string> text;
    if (type.kind == Kind::kBoolean) {
      for (const std::string_view word : {"true", "false"}) {
        if (!text && Take(word)) text = word;
      }
    } else {
      text = type.IsNumber() ? Number() : type.IsInstant() ? InstantText(options) : String();
    }
    return text && TextCodec(options).Parse(type, Buffer(*text).view(), out) == nullptr;
  }

  bool Equality(Table& view) {
    std::string name;
    for (const NamePart& part : Name()) {
      name += (name.empty() ? "\"" : ".\"") + part.Folded() + "\"";
    }
    const Result<size_t> found = view.FindColumn(name);
    if (!found) return false;
    Column& column = view.columns[*found];
    Buffer value;
    const bool ok =
        Take("IS") ? Take("NULL") : Take("=") && Constant(column.type, value) && !value.empty();
    if (!ok || (column.constant && column.constant->view() != value.view())) return false;
    column.constant = value;
    return true;
  }

  std::string_view rest_;
};

}  // namespace

std::string NamePart::Folded() const {
  std::string folded = text;
  for (char& byte : folded) {
    if (!quoted && byte >= 'a' && byte <= 'z') byte = static_cast<char>(byte - 'a' + 'A');
  }
  return folded;
}

std::vector<NamePart> SplitName(std::string_view name, std::string_view separators) {
  for (std::vector<NamePart> parts;; name.remove_prefix(1)) {
    const bool quoted = name.starts_with('"');
    if (quoted) name.remove_prefix(1);
    const size_t end =
        quoted ? name.find('"') : std::min(name.find_first_of(separators), name.size());
    if (end == 0 || end == std::string_view::npos) return {};
    parts.push_back({std::string(name.substr(0, end)), quoted});
    name.remove_prefix(end + (quoted ? 1 : 0));
    if (name.empty()) return parts;
    if (!separators.contains(name[0])) return {};
  }
}

std::optional<TableId> ParseTableName(std::string_view name) {
  const std::vector<NamePart> parts = SplitName(name, ".");
  if (parts.empty() || parts.size() > 2) return std::nullopt;
  return TableId{.schema = parts.size() == 2 ? parts[0].Folded() : "",
                 .name = parts.back().Folded()};
}

std::optional<Buffer> EvaluateConstant(std::string_view sql, const Type& type) {
  Parser parser(sql);
  Buffer value;
  return parser.Constant(type, value) && parser.AtEnd() ? std::optional(value) : std::nullopt;
}

std::string WhereOf(std::string_view view_statement) {
  Parser parser(view_statement);
  if (parser.Take("SELECT") && parser.Take("*") && parser.Take("FROM")) parser.Name();
  parser.Take("WHERE");
  return std::string(parser.rest());
}

bool SetConstants(Table& view) {
  Table changed = view;
  Parser parser(view.where);
  if (!parser.AtEnd() && !(parser.Equalities(changed) && parser.AtEnd())) return false;
  view.columns = std::move(changed.columns);
  return true;
}

}  // namespace hbulk::phoenix
