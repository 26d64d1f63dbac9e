#include "job/scan_shape.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/escape.h"
#include "job/row_inputs.h"
#include "output/computed_columns.h"
#include "output/text.h"

namespace hbulk {
namespace {

using output::ColumnSpec;
using output::ValueType;

ValueType TypeOf(Survey::Column seen) {
  return seen.is_text ? ValueType::kUndeclared : ValueType::kBinary;
}

ColumnSpec SpecOf(const ColumnName& column, const Survey& survey) {
  const auto seen = survey.columns.find({column.family, column.qualifier});
  return {.name = output::Reversibly(column.ToString()),
          .family = column.family,
          .qualifier = column.qualifier,
          .type = seen != survey.columns.end() ? TypeOf(seen->second) : ValueType::kUndeclared};
}

Status Declare(const DeclaredType& declared, output::RowShape& shape,
               std::span<const ColumnName> used_elsewhere) {
  const auto is_for = [&](const auto& one) { return declared.IsFor(one.family, one.qualifier); };
  bool used =
      std::ranges::any_of(shape.hidden, is_for) || std::ranges::any_of(used_elsewhere, is_for);
  for (ColumnSpec& spec : shape.columns) {
    if (spec.expression || !is_for(spec)) continue;
    spec.type = declared.type;
    used = true;
  }
  if (used) return {};
  return Fail(ErrorCode::kUsage, "--type names {}, but the selected rows have no such column",
              Quoted(declared.name))
      .Advise("Write {} or FAMILY:QUALIFIER. To have a column with no cells, name it in --select.",
              kKeyName);
}

Status CheckNames(std::span<const ColumnSpec> columns) {
  std::set<std::string_view> names;
  for (const ColumnSpec& spec : columns) {
    if (names.insert(spec.name).second) continue;
    return Fail(ErrorCode::kUsage, "--select: two columns are named {}", Quoted(spec.name))
        .Advise("Give one another name with AS.");
  }
  return {};
}

}  // namespace

Result<ShapePlan> ShapePlan::Make(std::string_view select, const TableDescriptor& table,
                                  std::vector<DeclaredType> types) {
  ShapePlan plan;
  RowInputs inputs(table, types);
  for (const SelectItem& item : TRY(ParseSelectList(select, table))) {
    Item& planned = plan.items_.emplace_back(item.column);
    if (item.expression.empty()) continue;
    const auto compiled = TRY(inputs.Compile("--select", item.expression, expr::Purpose::kValue));
    planned.computed = {.name = output::Reversibly(item.name),
                        .type = output::ValueTypeOf(compiled.type()),
                        .expression = compiled};
  }
  plan.inputs_ = inputs.columns();
  plan.types_ = std::move(types);
  return plan;
}

std::vector<snapshot::SelectedColumn> ShapePlan::ToRead() const {
  std::vector<snapshot::SelectedColumn> columns;
  const auto add = [&](const snapshot::SelectedColumn& column) {
    if (!column.family.empty() && !std::ranges::contains(columns, column))
      columns.push_back(column);
  };
  for (const Item& item : items_) add(item.column);
  for (const ColumnName& input : inputs_) add({input.family, input.qualifier});
  return columns;
}

bool ShapePlan::NamesAllColumns() const {
  return !items_.empty() && std::ranges::all_of(ToRead(), [](const auto& column) {
    return column.qualifier.has_value();
  });
}

Result<output::RowShape> ShapePlan::MakeShape(Survey survey,
                                              std::span<const ColumnName> used_elsewhere) const {
  output::RowShape shape{
      .columns = {{.name = std::string(kKeyName), .type = TypeOf(survey.key), .nullable = false}},
      .inputs = {0},
      .keys_only = NeedsOnlyKeys()};
  std::map<ColumnName, size_t> indexes;
  const auto place = [&](const ColumnName& column, std::vector<ColumnSpec>& list) {
    const auto [at, is_new] = indexes.emplace(column, shape.columns.size() + shape.hidden.size());
    if (is_new) list.push_back(SpecOf(column, survey));
    return at->second;
  };
  const auto place_family = [&](const std::string* family) {
    for (const auto& [name, seen] : survey.columns) {
      if (family == nullptr || name.first == *family)
        place({name.first, name.second}, shape.columns);
    }
  };

  // Or a sample that lacks an input would hide it from a family that is selected whole.
  for (const ColumnName& input : inputs_)
    survey.columns.try_emplace({input.family, input.qualifier});
  if (items_.empty()) place_family(nullptr);
  for (const auto& [column, computed] : items_) {
    if (computed) {
      shape.columns.push_back(*computed);
    } else if (column.qualifier) {
      place({column.family, *column.qualifier}, shape.columns);
    } else {
      place_family(&column.family);
    }
  }
  for (const ColumnName& input : inputs_) shape.inputs.push_back(place(input, shape.hidden));

  TRY(CheckNames(shape.columns));
  for (const DeclaredType& declared : types_) TRY(Declare(declared, shape, used_elsewhere));
  return shape;
}

}  // namespace hbulk
