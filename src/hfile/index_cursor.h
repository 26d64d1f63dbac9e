#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/cell.h"
#include "hfile/reader.h"

namespace hbulk::hfile {

// Walks the index entries of a file's data blocks. Keeps the nodes on its path, so that moving
// forwards reads each at most once. Not thread-safe.
class IndexCursor {
 public:
  // `reader` must outlive this object and stay where it is.
  explicit IndexCursor(const Reader& reader);

  // Moves to the block in which, or right after which, `key` would be. The file must have cells.
  // All other methods need this to have succeeded.
  Status Seek(const CellKey& key);

  // Needs a next_key().
  Status Next();

  BlockHandle block() const { return Entry(path_.size() - 1).block; }

  // The block's cells are from key() to just before next_key(), which the last block lacks. Both
  // are valid until the cursor moves.
  CellKey key() const { return *CellKey::Parse(Entry(path_.size() - 1).key); }
  std::optional<CellKey> next_key() const;

 private:
  struct Step {
    std::optional<BlockHandle> block;  // Where `node` is from. The root is the reader's.
    IndexEntries node;
    size_t position = 0;
  };

  const std::vector<IndexEntries::Entry>& Entries(size_t depth) const {
    return (depth == 0 ? reader_.root() : path_[depth].node).entries();
  }
  const IndexEntries::Entry& Entry(size_t depth) const {
    return Entries(depth)[path_[depth].position];
  }

  // The deepest node on the path that has entries left.
  std::optional<size_t> Fork() const;

  // Makes the node at `depth` the one that its parent's entry points to.
  Status Load(size_t depth);

  const Reader& reader_;
  std::vector<Step> path_;  // From the root down.
};

}  // namespace hbulk::hfile
