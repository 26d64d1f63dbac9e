#include "output/text_field.h"

#include <fmt/compile.h>

#include <algorithm>
#include <charconv>

#include "base/escape.h"
#include "output/text.h"

namespace hbulk::output {
namespace {

// A number such as -5 is harmless. An apostrophe counts, so that removing one restores any text.
bool StartsLikeFormula(std::string_view text) {
  if (text.find_first_of("=+-@\t\r'") != 0) return false;
  double number = 0;
  return text.find_first_not_of("-+.0123456789eE") != std::string_view::npos ||
         std::from_chars(text.begin(), text.end(), number).ptr != text.end();
}

bool HasEmptyValue(const Column& column) {
  const int32_t* offsets = column.offsets();
  uint32_t empty = 0;
  for (size_t row = 0; row < column.rows(); ++row)
    empty += offsets[row] == offsets[row + 1] ? 1 : 0;
  return empty > column.absent();
}

Lanes NeedsCare(Lanes bytes) {
  return (bytes < ' ') | (bytes > '~') | (bytes == '"') | (bytes == '\\');
}

}  // namespace

bool FieldWriter::IsPlain(const Column& column, ValueType type) const {
  if (IsNumeric(type)) return false;
  if (style_.syntax == TextStyle::Syntax::kJson) {
    return !AnyByte(column.bytes(), [](Lanes bytes) { return NeedsCare(bytes); });
  }
  return !style_.escape_formulas && !HasEmptyValue(column) &&
         !AnyByte(column.bytes(), [](Lanes bytes) { return NeedsCare(bytes) | (bytes == ','); });
}

void FieldWriter::Append(Buffer& out, PaddedView value, ValueType type) {
  const bool json = style_.syntax == TextStyle::Syntax::kJson;
  if (type == ValueType::kVerbatim) return out.Append(value);
  text_.Clear();
  if (type == ValueType::kUndeclared) {
    AppendReversibly(text_, value);
  } else if (type == ValueType::kString) {
    text_.Append(value);
  } else if (type == ValueType::kBinary) {
    text_.Commit(StoreBinary(text_.Room(kEscapeSize * value.size()), value));
  } else if (AppendNumber(text_, type, value) || !json) {
    out.Append(text_.view());
    return;
  }
  if (json) {
    AppendJson(out, text_.view());
    return;
  }
  if (style_.terminal) text_.Assign(Printable(text_.view()));
  AppendCsvField(out, text_.view(), {.escape_formulas = style_.escape_formulas});
}

// Quotes are what tells an empty value from an absent one.
void AppendCsvField(Buffer& out, PaddedView text, CsvStyle style) {
  const auto needs_quotes = [](Lanes bytes) {
    return (bytes == '"') | (bytes == ',') | (bytes == '\n') | (bytes == '\r');
  };
  const bool quoted = style.always_quoted || text.empty() || AnyByte(text, needs_quotes);
  if (quoted) out.AppendBig('"');
  if (style.escape_formulas && StartsLikeFormula(text)) out.AppendBig('\'');
  for (size_t at = 0; quoted && (at = text.find('"')) != std::string_view::npos;) {
    out.Append(text.First(at + 1));
    out.AppendBig('"');
    text = text.Skip(at + 1);
  }
  out.Append(text);
  if (quoted) out.AppendBig('"');
}

// DEL and the C1 controls are escaped too, which makes all JSON safe for a terminal.
void FieldWriter::AppendJson(Buffer& out, PaddedView text) {
  constexpr size_t kLongestEscape = 6;
  char* end = StoreBig(out.Room(kLongestEscape * text.size() + 2), '"');
  if (!AnyByte(text, [](Lanes bytes) { return NeedsCare(bytes); })) {
    end = StorePadded(end, std::exchange(text, {}));
  }
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<uint8_t>(text[i]);
    const bool c1_control = byte == 0xC2 && static_cast<uint8_t>(text[i + 1]) < 0xA0;
    if (c1_control) byte = text[++i];
    if (byte == '"' || byte == '\\' || byte == '\n') {
      end = StoreBig(StoreBig(end, '\\'), byte == '\n' ? uint8_t{'n'} : byte);
    } else if (byte < ' ' || byte == 0x7F || c1_control) {
      end = fmt::format_to(end, FMT_COMPILE("\\u{:04x}"), byte);
    } else {
      end = StoreBig(end, byte);
    }
  }
  out.Commit(StoreBig(end, '"'));
}

}  // namespace hbulk::output
