#include "output/text_format.h"

namespace hbulk::output {
namespace {

// With its text, a batch stays in a core's own cache.
constexpr size_t kBatchSize = 128 * kKiB;

bool IsJson(TextStyle style) { return style.syntax == TextStyle::Syntax::kJson; }

// Names are text already.
void AppendName(Buffer& out, const ColumnSpec& spec, TextStyle style) {
  FieldWriter(style).Append(out, Buffer(spec.name).view(), ValueType::kString);
}

// Works on a column at a time first, where one pass mostly shows that nothing needs escaping.
// Making the lines is then only copying.
class TextEncoder final : public RowEncoder {
 public:
  TextEncoder(const RowShape& shape, TextStyle style)
      : RowEncoder(shape, kBatchSize),
        json_(IsJson(style)),
        writer_(style),
        escaped_(shape.columns.size()) {
    for (const ColumnSpec& spec : shape.columns) {
      Buffer lead(!fields_.empty() ? "," : json_ ? "{" : "");
      if (json_) {
        AppendName(lead, spec, style);
        lead.AppendBig(':');
      }
      Field& field = fields_.emplace_back(lead, lead);
      if (json_) {
        field.lead.AppendBig('"');
        field.absent.Append("null");
      }
      line_overhead_ += field.absent.size();
    }
  }

 private:
  struct Field {
    Buffer lead;    // What comes before a value; in JSON, with an opening quote.
    Buffer absent;  // All that is written if there is no value.

    // For the current batch.
    const Column* text = nullptr;
    PaddedView before;
    size_t quotes = 0;  // One if `text` holds the insides of JSON strings.
  };

  void Prepare(const Column& column, size_t index) {
    const ValueType type = specs()[index].type;
    const bool verbatim = type == ValueType::kVerbatim;
    const bool plain = verbatim || writer_.IsPlain(column, type);
    Field& field = fields_[index];
    field.text = plain ? &column : &escaped_[index];
    field.quotes = json_ && plain && !verbatim ? 1 : 0;
    field.before = field.lead.view().First(field.lead.size() - (json_ ? 1 - field.quotes : 0));
    if (plain) return;

    Column& escaped = escaped_[index];
    escaped.Clear();
    for (size_t row = 0; row < column.rows(); ++row) {
      if (!column.Has(row)) continue;
      escaped.PadTo(row);
      writer_.Append(escaped.values(), column[row], type);
      escaped.EndValue();
    }
    escaped.PadTo(column.rows());
  }

  Status Encode(std::span<Column> columns, Buffer& out) override {
    const size_t rows = columns[0].rows();
    size_t size = rows * line_overhead_;
    for (size_t i = 0; i < columns.size(); ++i) {
      Prepare(columns[i], i);
      size += fields_[i].text->bytes().size();
    }
    const std::span<const Field> fields = fields_;
    char* end = out.Room(size);
    for (size_t row = 0; row < rows; ++row) {
      for (const Field& field : fields) {
        const PaddedView value = (*field.text)[row];
        if (value.empty() && !field.text->Has(row)) {
          end = StorePadded(end, field.absent.view());
          continue;
        }
        end = StorePadded(StorePadded(end, field.before), value);
        *end = '"';
        end += field.quotes;
      }
      if (json_) *end++ = '}';
      *end++ = '\n';
    }
    out.Commit(end);
    LimitCapacity(escaped_, 8 * kBatchSize);
    return {};
  }

  bool json_;
  FieldWriter writer_;
  std::vector<Field> fields_;
  std::vector<Column> escaped_;
  size_t line_overhead_ = 2;  // The most that a line has beside its values.
};

class Text final : public RowFormat {
 public:
  Text(RowShape shape, TextStyle style) : shape_(std::move(shape)), style_(style) {}

  std::unique_ptr<RowEncoder> MakeRowEncoder() const override {
    return std::make_unique<TextEncoder>(shape_, style_);
  }

  Result<std::unique_ptr<FileAssembler>> BeginFile(ByteSink file) const override {
    if (IsJson(style_)) return BeginTextFile(std::move(file));
    Buffer header;
    for (const ColumnSpec& spec : shape_.columns) {
      AppendName(header, spec, style_);
      header.AppendBig(&spec == &shape_.columns.back() ? '\n' : ',');
    }
    return BeginTextFile(std::move(file), header.view());
  }

 private:
  RowShape shape_;
  TextStyle style_;
};

}  // namespace

std::unique_ptr<RowFormat> TextFormat(RowShape shape, TextStyle style) {
  return std::make_unique<Text>(std::move(shape), style);
}

}  // namespace hbulk::output
