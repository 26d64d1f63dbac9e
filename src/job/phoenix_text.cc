#include "job/phoenix_text.h"

#include <algorithm>
#include <ranges>

#include "base/escape.h"
#include "base/strings.h"

namespace hbulk {
namespace {

using phoenix::BinaryText;
using phoenix::Column;
using phoenix::DateFormat;

struct Flag {
  std::string_view name;
  bool given;
};

std::optional<std::string_view> FirstGiven(std::initializer_list<Flag> flags) {
  const Flag* const found = std::ranges::find_if(flags, &Flag::given);
  return found == flags.end() ? std::nullopt : std::optional(found->name);
}

Result<BinaryText> ParseBinaryText(std::string_view name) {
  if (name.empty() || EqualIgnoringCase(name, "base64")) return BinaryText::kBase64;
  if (EqualIgnoringCase(name, "hex")) return BinaryText::kHex;
  if (EqualIgnoringCase(name, "ascii")) return BinaryText::kRaw;
  return Fail(ErrorCode::kUsage, "unknown --binary-encoding {}", Quoted(name))
      .Advise("The choices are base64, hex and ascii.");
}

}  // namespace

Status RefusePhoenixOptions(const ImportOptions& options) {
  const TextOptions& text = options.text;
  const auto flag = FirstGiven({{"--date-format", !text.date_format.empty()},
                                {"--time-format", !text.time_format.empty()},
                                {"--timestamp-format", !text.timestamp_format.empty()},
                                {"--time-zone", !text.time_zone.empty()},
                                {"--array-delimiter", !text.array_delimiter.empty()},
                                {"--binary-encoding", !text.binary_encoding.empty()}});
  if (!flag) return {};
  return Fail(ErrorCode::kUsage, "{} is for Phoenix tables, and {} is not one", *flag,
              Printable(options.to))
      .Advise("Leave it out: other targets store text as it is.");
}

Result<PhoenixText> PhoenixText::Make(const phoenix::Table& table, const ImportOptions& options,
                                      RecordOrder order) {
  const MappingOptions& mapping = options.mapping;
  if (const auto flag = FirstGiven({{"--key", !mapping.key.empty()},
                                    {"--family", !mapping.family.empty()},
                                    {"--timestamp-column", !mapping.timestamp_column.empty()},
                                    {"--nulls", mapping.nulls != Nulls::kDelete}})) {
    return Fail(ErrorCode::kUsage, "{} does not apply to {}, which is a Phoenix table", *flag,
                Printable(table.id.ToString()))
        .Advise("Leave it out: the table's definition says how its rows are stored.");
  }
  if (!mapping.timestamp.empty() && HasRowTimestamp(table)) {
    return Fail(ErrorCode::kUsage, "--timestamp does not apply to {}, which has a ROW_TIMESTAMP",
                Printable(table.id.ToString()));
  }
  const TextOptions& given = options.text;
  phoenix::TextOptions text{
      .date = TRY(DateFormat::Make(given.date_format, given.time_zone)),
      .time = TRY(DateFormat::Make(given.time_format, given.time_zone)),
      .timestamp = TRY(DateFormat::Make(given.timestamp_format, given.time_zone)),
      .binary = TRY(ParseBinaryText(given.binary_encoding))};
  if (!given.array_delimiter.empty()) text.array_delimiter = given.array_delimiter;
  return PhoenixText(table, options, order, std::move(text));
}

Result<FieldMapping> PhoenixText::MapNames(std::vector<std::string> names) const {
  const bool from_header = options_.mapping.columns.empty();
  FieldMapping mapping{.names = std::move(names)};
  std::vector<std::optional<uint32_t>> field_of(table_.columns.size());
  for (uint32_t field = 0; field < mapping.names.size(); ++field) {
    const std::string_view name = Trim(mapping.names[field]);
    if (name.empty()) mapping.unnamed_fields.push_back(field);
    if (name.empty() || (!from_header && name == "-")) continue;
    Result<size_t> column = table_.FindColumn(name);
    if (!column && from_header) {
      column.error().advice +=
          " To rename or skip fields, or if there is no header, see --columns.";
    }
    if (const auto earlier = std::exchange(field_of[TRY(column)], field)) {
      return Fail(ErrorCode::kUsage, "fields {} and {} are both column {}", *earlier + 1, field + 1,
                  Quoted(table_.columns[*column].name))
          .Advise("Rename one, or skip it with - in --columns.");
    }
    mapping.typed_fields.push_back({field, static_cast<uint32_t>(*column)});
  }
  const auto is_set = [](std::optional<uint32_t> field) { return field.has_value(); };
  TRY(CheckNamed(table_, std::ranges::to<std::vector>(std::views::transform(field_of, is_set)),
                 "field"));
  return mapping;
}

PhoenixText::Mapper::Mapper(const PhoenixText& text, Sorter& sorter, size_t lane)
    : table_(text.table_),
      codec_(text.text_),
      row_(table_.columns.size()),
      fragments_(table_, text.order_, sorter, lane) {
  if (text.options_.text.null) null_.emplace(*text.options_.text.null);
}

[[gnu::cold]] bool PhoenixText::Mapper::Refuse(phoenix::RowFault fault, const Record& record,
                                               const FieldMapping& mapping) {
  const Column& column = table_.columns[fault.column];
  const auto typed =
      std::ranges::find(mapping.typed_fields, fault.column, &FieldMapping::TypedField::column);
  const PaddedView text =
      typed == mapping.typed_fields.end() ? PaddedView() : record.fields[typed->field].value;
  flaw_ = {FlawOf(column, text, fault.why)};
  if (column.type.IsInstant() && !text.empty()) {
    flaw_.advice = "--date-format, --time-format and --timestamp-format say how times are written.";
  }
  return false;
}

Result<bool> PhoenixText::Mapper::Add(const Record& record, const FieldMapping& mapping,
                                      RecordPlace place) {
  if (!HasShape(record, mapping)) [[unlikely]] {
    flaw_ = ShapeFlaw(record, mapping);
    return false;
  }
  row_.Clear();
  for (const auto [index, column] : mapping.typed_fields) {
    const Field& field = record.fields[index];
    const bool is_null = null_ && field.bare && Equal(field.value, null_->view());
    const phoenix::Misfit why = row_.Build(column, [&](Buffer& out) {
      return is_null ? nullptr : codec_.Parse(table_.columns[column].type, field.value, out);
    });
    if (why != nullptr) return Refuse({why, column}, record, mapping);
  }
  const phoenix::RowFault fault = TRY(fragments_.Add(row_, place));
  return !fault || Refuse(fault, record, mapping);
}

}  // namespace hbulk
