#include "hfile/index_writer.h"

#include <algorithm>
#include <utility>

namespace hbulk::hfile {

Status IndexWriter::WriteNode(BlockType type, IndexEntries& entries, IndexEntries& parent,
                              BlockOutput& output) {
  Buffer raw;
  entries.AppendAsNonRoot(raw);
  raw_size_ += raw.size();
  parent.Add(entries.entries().front().key, TRY(output.Add(type, raw.view())));
  entries = {};
  return {};
}

Status IndexWriter::WriteLeaf(BlockOutput& output) {
  blocks_before_leaf_.push_back(blocks_before_leaf_.back() + leaf_.entries().size());
  return WriteNode(BlockType::kLeafIndex, leaf_, leaves_, output);
}

Status IndexWriter::Add(std::string_view key, BlockHandle block, BlockOutput& output) {
  leaf_.Add(key, block);
  return leaf_.full() ? WriteLeaf(output) : Status();
}

void IndexWriter::AppendMiddle(Buffer& out) const {
  const uint64_t middle = (blocks_before_leaf_.back() - 1) / 2;
  const auto leaf = std::ranges::upper_bound(blocks_before_leaf_, middle) - 1;
  MiddleEntry{leaves_.entries()[leaf - blocks_before_leaf_.begin()].block,
              static_cast<uint32_t>(middle - *leaf)}
      .AppendTo(out);
}

Status IndexWriter::Finish(BlockOutput& output, Trailer& trailer) {
  IndexEntries top;
  Buffer middle;
  uint32_t levels = 1;
  if (leaves_.entries().empty()) {
    top = std::move(leaf_);
  } else {
    if (!leaf_.entries().empty()) TRY(WriteLeaf(output));
    AppendMiddle(middle);
    top = std::move(leaves_);
    for (levels = 2; top.full(); ++levels) {
      const IndexEntries level = std::exchange(top, {});
      IndexEntries node;
      for (const IndexEntries::Entry& entry : level.entries()) {
        node.Add(entry.key, entry.block);
        if (node.full() || &entry == &level.entries().back()) {
          TRY(WriteNode(BlockType::kIntermediateIndex, node, top, output));
        }
      }
    }
  }

  Buffer root;
  top.AppendAsRoot(root);
  root.Append(middle.view());
  trailer.set_root_index_offset(TRY(output.Add(BlockType::kRootIndex, root.view())).offset);
  trailer.set_root_index_entries(static_cast<uint32_t>(top.entries().size()));
  trailer.set_index_levels(levels);
  trailer.set_raw_index_size(raw_size_ + root.size());
  return {};
}

}  // namespace hbulk::hfile
