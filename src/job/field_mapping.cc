#include "job/field_mapping.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "base/escape.h"
#include "base/strings.h"
#include "base/table.h"
#include "expr/parser.h"

namespace hbulk {
namespace {

constexpr std::string_view kRowKey = "HBASE_ROW_KEY";
constexpr std::string_view kTimestamp = "HBASE_TS_KEY";
constexpr std::string_view kTtl = "HBASE_CELL_TTL";
constexpr std::string_view kSkip = "-";

// Why the names may lack one that the user expects.
std::string AdviceOnNames(const std::vector<std::string>& names, bool from_header) {
  std::string advice =
      fmt::format("The columns are {}.", Quoted(fmt::to_string(fmt::join(names, ", "))));
  if (!from_header) return advice;
  const size_t other_delimiter = names[0].find_first_of(",;\t|\x01");
  if (names.size() == 1 && other_delimiter != std::string::npos && !names[0].starts_with("sep=")) {
    return fmt::format("The header is a single field, {}. Pass --delimiter '{}'.", Quoted(names[0]),
                       ToBinary(names[0].substr(other_delimiter, 1)));
  }
  return advice +
         " If the header is further down, pass --skip-lines; if there is none, pass --columns.";
}

Result<std::optional<size_t>> FindField(const std::vector<std::string>& names,
                                        std::string_view name) {
  if (std::ranges::count(names, name) > 1) {
    return Fail(ErrorCode::kUsage, "column {} appears twice", Quoted(name))
        .Advise("Rename one, or skip it with - in --columns.");
  }
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return found - names.begin();
  return std::nullopt;
}

// The field that `flag` names, or else the one with ImportTsv's special name.
Result<std::optional<size_t>> FindRole(const std::vector<std::string>& names, std::string_view flag,
                                       std::string_view chosen, std::string_view special,
                                       bool from_header) {
  const std::string_view name = chosen.empty() ? special : chosen;
  if (name != special && std::ranges::contains(names, special)) {
    return Fail(ErrorCode::kUsage, "{} names {}, but there is also a column {}", flag,
                Quoted(chosen), special)
        .Advise("Keep one of the two.");
  }
  const std::optional<size_t> field = TRY(FindField(names, name));
  if (field || chosen.empty()) return field;
  return Fail(ErrorCode::kUsage, "there is no column {} for {}", Quoted(chosen), flag)
      .Advise("{}", AdviceOnNames(names, from_header));
}

// As a header has it. `key` stands for ImportTsv's row key too.
std::string FieldNameOf(const expr::Name& column, const std::vector<std::string>& names) {
  if (column.family) return *column.family + ":" + column.name;
  const bool is_alias = column.name == "key" && !std::ranges::contains(names, column.name) &&
                        std::ranges::contains(names, kRowKey);
  return is_alias ? std::string(kRowKey) : column.name;
}

Status CompileKey(std::string_view text, bool from_header, FieldMapping& mapping) {
  const std::vector<std::string>& names = mapping.names;
  std::vector<uint32_t>& inputs = mapping.key_inputs;
  const auto lookup = [&](const expr::Name& column) -> Result<expr::Input> {
    const std::string name = FieldNameOf(column, names);
    const std::optional<size_t> field = TRY(FindField(names, name));
    if (!field) {
      return Fail(ErrorCode::kUsage, "there is no column {}", Quoted(name))
          .Advise("{}", AdviceOnNames(names, from_header));
    }
    if (!std::ranges::contains(inputs, *field)) inputs.push_back(static_cast<uint32_t>(*field));
    const size_t slot = std::ranges::find(inputs, *field) - inputs.begin();
    return expr::Input{slot, expr::Stored::kString};
  };
  auto expression = expr::Expression::Compile(text, expr::Purpose::kKey, lookup);
  if (!expression) {
    // The text may have been meant as a name.
    if (inputs.empty() && expression.error().advice.empty()) {
      expression.error().advice = AdviceOnNames(names, from_header);
    }
    return Failure(expression.error()).At("--key");
  }
  if (inputs.empty()) {
    return Fail(ErrorCode::kUsage, "--key uses no column, so every record would have the same key")
        .Advise("Quotes make a string; backticks make a name. {}",
                AdviceOnNames(names, from_header));
  }
  if (const auto row_key = TRY(FindField(names, kRowKey));
      row_key && !std::ranges::contains(inputs, *row_key)) {
    return Fail(ErrorCode::kUsage, "--key does not use the column {}", kRowKey)
        .Advise("Use it, give it a name to store it, or skip it with - in --columns.");
  }
  mapping.key_expression = *std::move(expression);
  return {};
}

Status ChooseKey(std::string text, bool from_header, FieldMapping& mapping) {
  const std::vector<std::string>& names = mapping.names;
  if (!text.empty() && !std::ranges::contains(names, text)) {
    const Result<expr::Node> tree = expr::Parse(text);
    if (!tree || tree->syntax != expr::Syntax::kColumn)
      return CompileKey(text, from_header, mapping);
    text = FieldNameOf(tree->column, names);
  }
  mapping.key = TRY(FindRole(names, "--key", text, kRowKey, from_header));
  if (mapping.key) return {};
  return Fail(ErrorCode::kUsage, "no column is the row key")
      .Advise("Pass --key NAME. {}", AdviceOnNames(names, from_header));
}

Result<ColumnName> ColumnFor(const std::string& name, const MappingOptions& options,
                             std::string_view sole_family) {
  if (name == "HBASE_CELL_VISIBILITY" || name == "HBASE_ATTRIBUTES_KEY") {
    return Fail(ErrorCode::kUnsupported, "hbulk cannot store {}", name)
        .Advise("To load the data without it, skip the field with - in --columns.");
  }
  ColumnName column;
  if (const size_t colon = name.find(':'); colon != std::string::npos) {
    column = {name.substr(0, colon), name.substr(colon + 1)};
  } else if (!options.family.empty()) {
    column = {options.family, name};
  } else if (!options.columns.empty()) {
    column = {name, ""};  // As in ImportTsv.
  } else if (!sole_family.empty()) {
    column = {std::string(sole_family), name};
  } else {
    return Fail(ErrorCode::kUsage, "column {} has no family", Quoted(name))
        .Advise("Pass --family, or name the columns as family:qualifier.");
  }
  if (const Status legal = CheckFamilyName(column.family); !legal) {
    return Failure(legal.error()).At("column {}", Quoted(name));
  }
  return column;
}

}  // namespace

Result<FieldMapping> FieldMapping::Make(std::vector<std::string> names,
                                        const MappingOptions& options,
                                        std::string_view sole_family) {
  const bool from_header = options.columns.empty();
  for (std::string& name : names) name = std::string(Trim(name));
  FieldMapping mapping{.names = names};
  TRY(ChooseKey(options.key, from_header, mapping));
  mapping.timestamp =
      TRY(FindRole(names, "--timestamp-column", options.timestamp_column, kTimestamp, from_header));
  mapping.ttl = TRY(FindRole(names, "", "", kTtl, from_header));

  std::map<ColumnName, uint32_t> fields;
  for (uint32_t field = 0; field < names.size(); ++field) {
    const std::string& name = names[field];
    const bool skipped = (!from_header && name == kSkip) || name == kRowKey;
    if (skipped || field == mapping.key || field == mapping.timestamp || field == mapping.ttl)
      continue;
    if (name.empty()) {
      mapping.unnamed_fields.push_back(field);
      continue;
    }
    const ColumnName column = TRY(ColumnFor(name, options, sole_family));
    if (!fields.emplace(column, field).second) {
      return Fail(ErrorCode::kUsage, "fields {} and {} are both column {}", fields[column] + 1,
                  field + 1, Quoted(column.ToString()))
          .Advise("Rename one, or skip it with - in --columns.");
    }
  }
  if (fields.empty()) {
    return Fail(ErrorCode::kUsage, "no column is left to store, and HBase has no empty rows")
        .Advise("{}", AdviceOnNames(names, from_header));
  }
  mapping.columns.assign_range(fields | std::views::keys);
  mapping.cell_fields.assign_range(fields | std::views::values);
  return mapping;
}

}  // namespace hbulk
