#include "job/schema.h"

#include <map>
#include <ranges>

namespace hbulk {

Schema::Schema(const std::vector<std::vector<ColumnName>>& lists,
               std::vector<uint32_t> list_of_source)
    : list_of_source_(std::move(list_of_source)) {
  std::map<ColumnName, Column> by_name;
  for (const ColumnName& name : lists | std::views::join) by_name.try_emplace(name);
  for (const ColumnName& name : by_name | std::views::keys) qualifiers_.Append(name.qualifier);

  PaddedView qualifiers = qualifiers_.view();
  for (auto& [name, column] : by_name) {
    if (families_.empty() || families_.back() != name.family) families_.push_back(name.family);
    column = {.qualifier = qualifiers.First(name.qualifier.size()),
              .family = static_cast<uint32_t>(families_.size() - 1),
              .ordinal = static_cast<uint32_t>(columns_.size())};
    qualifiers = qualifiers.Skip(name.qualifier.size());
    columns_.push_back(column);
  }
  for (const auto& names : lists) {
    std::vector<Column>& list = lists_.emplace_back();
    for (const ColumnName& name : names) list.push_back(by_name[name]);
  }
}

}  // namespace hbulk
