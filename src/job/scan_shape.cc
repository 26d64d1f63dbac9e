#include "job/scan_shape.h"

#include <algorithm>
#include <set>

#include "base/escape.h"
#include "output/text.h"

namespace hbulk {
namespace {

using output::ColumnSpec;
using output::ValueType;

constexpr std::string_view kKeyName = "key";

ValueType TypeOf(Survey::Column seen) {
  return seen.is_text ? ValueType::kUndeclared : ValueType::kBinary;
}

ColumnSpec SpecOf(const std::string& family, const std::string& qualifier, const Survey& survey) {
  Buffer name;
  output::AppendReversibly(name, Buffer(family + ":" + qualifier).view());
  const auto seen = survey.columns.find({family, qualifier});
  return {.name = std::string(name.view()),
          .family = family,
          .qualifier = qualifier,
          .type = seen != survey.columns.end() ? TypeOf(seen->second) : ValueType::kUndeclared};
}

bool IsNamed(const ColumnSpec& spec, std::string_view name) {
  const bool names_key = name == kKeyName || name == "HBASE_ROW_KEY";
  if (spec.family.empty() || names_key) return spec.family.empty() && names_key;
  return name == (name.contains(':') ? spec.family + ":" + spec.qualifier : spec.qualifier);
}

Status Declare(const DeclaredType& declared, output::RowShape& shape) {
  bool used = false;
  for (ColumnSpec& spec : shape) {
    if (!IsNamed(spec, declared.name)) continue;
    spec.type = declared.type;
    used = true;
  }
  if (used) return {};
  return Fail(ErrorCode::kUsage, "--type names {}, but the selected rows have no such column",
              Quoted(declared.name))
      .Advise("Write {} or FAMILY:QUALIFIER. To have a column with no cells, name it in --select.",
              kKeyName);
}

}  // namespace

Result<std::vector<DeclaredType>> ParseDeclaredTypes(std::span<const std::string> texts) {
  std::vector<DeclaredType> types;
  for (const std::string_view text : texts) {
    const size_t equals = text.rfind('=');
    if (equals == std::string_view::npos) {
      return Fail(ErrorCode::kUsage, "--type {} is not NAME=TYPE", Quoted(text))
          .Advise("Write it as cf:total=long.");
    }
    types.push_back(
        {FromBinary(text.substr(0, equals)), TRY(output::ParseValueType(text.substr(equals + 1)))});
  }
  return types;
}

bool NamesAllColumns(std::span<const snapshot::SelectedColumn> selected) {
  return !selected.empty() && std::ranges::all_of(selected, [](const auto& column) {
    return column.qualifier.has_value();
  });
}

Result<output::RowShape> MakeShape(std::span<const snapshot::SelectedColumn> selected,
                                   const Survey& survey, std::span<const DeclaredType> types) {
  output::RowShape shape = {{.name = std::string(kKeyName), .type = TypeOf(survey.key)}};
  std::set<std::pair<std::string, std::string>> placed;
  const auto place = [&](const std::string& family, const std::string& qualifier) {
    if (placed.emplace(family, qualifier).second)
      shape.push_back(SpecOf(family, qualifier, survey));
  };
  for (const snapshot::SelectedColumn& column : selected) {
    if (column.qualifier) {
      place(column.family, *column.qualifier);
      continue;
    }
    for (const auto& [name, seen] : survey.columns) {
      if (name.first == column.family) place(name.first, name.second);
    }
  }
  for (const auto& [name, seen] : survey.columns) place(name.first, name.second);
  for (const DeclaredType& declared : types) TRY(Declare(declared, shape));
  return shape;
}

}  // namespace hbulk
