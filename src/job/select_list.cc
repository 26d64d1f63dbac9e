#include "job/select_list.h"

#include <algorithm>
#include <functional>

#include "base/escape.h"
#include "base/strings.h"
#include "expr/characters.h"
#include "expr/parser.h"
#include "job/row_inputs.h"

namespace hbulk {
namespace {

snapshot::SelectedColumn ColumnIn(std::string_view item) {
  const size_t colon = item.find(':');
  snapshot::SelectedColumn column{FromBinary(item.substr(0, colon))};
  if (colon != std::string_view::npos) column.qualifier = FromBinary(item.substr(colon + 1));
  return column;
}

// Taken for a column, `cf:a || cf:b` would come out empty with no word of why.
Status RefuseIfAmbiguous(std::string_view item, const TableDescriptor& table) {
  if (!Trim(item).contains(' ') || !RowInputs(table, {}).Compile("", item, expr::Purpose::kValue)) {
    return {};
  }
  return Fail(ErrorCode::kUsage, "{} may be a column or an expression", Quoted(item))
      .Advise("Put AS and a name after an expression, or a column in backticks.");
}

// Takes the first item, but not the comma after it, from `rest`.
Result<SelectItem> TakeItem(std::string_view& rest, const TableDescriptor& table) {
  const auto first_part = [&] { return rest.substr(0, rest.find(',')); };
  const auto starts_with_family = [&] {
    return table.FindFamily(ColumnIn(first_part()).family) != nullptr;
  };
  if (!starts_with_family())
    rest.remove_prefix(std::ranges::find_if_not(rest, expr::IsSpace) - rest.begin());
  const std::string_view plain = first_part();
  const Result<expr::ListItem> item = expr::ParseListItem(rest);

  const bool has_name = item ? item->name.has_value() : plain.contains(" AS ");
  if (starts_with_family() && !has_name) {
    TRY(RefuseIfAmbiguous(item ? item->text : plain, table));
    rest.remove_prefix(plain.size());
    return SelectItem{ColumnIn(plain)};
  }
  if (!item) {
    if (plain.find_first_of(" ('`|") == std::string_view::npos) {
      TRY(table.Family(ColumnIn(plain).family, ErrorCode::kUsage));
    }
    return Failure(item.error());
  }

  rest.remove_prefix(item->size);
  const expr::Name& column = item->root.column;
  if (!has_name && item->root.syntax == expr::Syntax::kColumn) {
    if (!column.family && column.name == kKeyName) return SelectItem();
    const std::string family = column.family.value_or(column.name);
    TRY(table.Family(family, ErrorCode::kUsage));
    return SelectItem{{family, column.family ? std::optional(column.name) : std::nullopt}};
  }
  return SelectItem{.expression = std::string(item->text),
                    .name = item->name.value_or(std::string(item->text))};
}

}  // namespace

Result<std::vector<SelectItem>> ParseSelectList(std::string_view list,
                                                const TableDescriptor& table) {
  std::vector<SelectItem> items;
  for (bool more = !list.empty(); more;) {
    Result<SelectItem> item = TakeItem(list, table);
    if (!item) return Failure(item.error()).At("--select");
    items.push_back(*std::move(item));
    more = !list.empty();
    if (more) list.remove_prefix(1);
  }
  return items;
}

}  // namespace hbulk
