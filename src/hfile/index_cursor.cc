#include "hfile/index_cursor.h"

#include <algorithm>

namespace hbulk::hfile {

IndexCursor::IndexCursor(const Reader& reader)
    : reader_(reader), path_(reader.trailer().index_levels()) {}

Status IndexCursor::Load(size_t depth) {
  if (depth == 0) return {};
  const BlockHandle block = Entry(depth - 1).block;
  if (path_[depth].block == block) return {};
  // Nodes are read rarely, and a scan may hold the cursors of many files.
  BlockInput input(reader_.source(), 0);
  path_[depth] = {block, TRY(reader_.ReadChild(block, static_cast<uint32_t>(depth), input))};
  return {};
}

Status IndexCursor::Seek(const CellKey& key) {
  const auto reached = [&](const IndexEntries::Entry& entry) {
    return *CellKey::Parse(entry.key) <= key;
  };
  for (size_t depth = 0; depth < path_.size(); ++depth) {
    TRY(Load(depth));
    const auto second = Entries(depth).begin() + 1;
    path_[depth].position = std::partition_point(second, Entries(depth).end(), reached) - second;
  }
  return {};
}

std::optional<size_t> IndexCursor::Fork() const {
  for (size_t depth = path_.size(); depth-- > 0;) {
    if (path_[depth].position + 1 < Entries(depth).size()) return depth;
  }
  return std::nullopt;
}

std::optional<CellKey> IndexCursor::next_key() const {
  return Fork().and_then(
      [&](size_t depth) { return CellKey::Parse(Entries(depth)[path_[depth].position + 1].key); });
}

Status IndexCursor::Next() {
  size_t depth = *Fork();
  ++path_[depth].position;
  while (++depth < path_.size()) {
    TRY(Load(depth));
    path_[depth].position = 0;
  }
  return {};
}

}  // namespace hbulk::hfile
