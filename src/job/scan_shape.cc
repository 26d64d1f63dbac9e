#include "job/scan_shape.h"

#include <algorithm>
#include <set>

#include "base/escape.h"
#include "output/text.h"

namespace hbulk {
namespace {

using output::ColumnSpec;
using output::ValueType;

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

Status Declare(const DeclaredType& declared, output::RowShape& shape) {
  bool used = false;
  for (ColumnSpec& spec : shape) {
    if (!declared.IsFor(spec.family, spec.qualifier)) continue;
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
