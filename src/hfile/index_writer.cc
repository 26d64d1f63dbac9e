#include "hfile/index_writer.h"

#include <algorithm>
#include <utility>

namespace hbulk::hfile {
namespace {

// HBase's defaults. The minimum makes each level smaller than the last, however long the keys.
constexpr size_t kIndexBlockSize = 128 * kKiB;
constexpr size_t kMinIndexEntries = 16;

constexpr size_t kHandleSize = sizeof(uint64_t) + sizeof(uint32_t);

void AppendHandle(Buffer& out, BlockHandle block) {
  out.AppendBig(block.offset);
  out.AppendBig(block.size);
}

}  // namespace

void IndexEntries::Add(std::string_view key, BlockHandle block) {
  entries_.push_back({std::string(key), block});
  bytes_ += sizeof(uint32_t) + kHandleSize + key.size();
}

bool IndexEntries::full() const {
  return bytes_ >= kIndexBlockSize && entries_.size() >= kMinIndexEntries;
}

void IndexEntries::AppendAsRoot(Buffer& out) const {
  for (const auto& [key, block] : entries_) {
    AppendHandle(out, block);
    out.AppendHadoopVarint(key.size());
    out.Append(key);
  }
}

void IndexEntries::AppendAsNonRoot(Buffer& out) const {
  out.AppendBig(static_cast<uint32_t>(entries_.size()));
  size_t offset = 0;
  for (const Entry& entry : entries_) {
    out.AppendBig(static_cast<uint32_t>(offset));
    offset += kHandleSize + entry.key.size();
  }
  out.AppendBig(static_cast<uint32_t>(offset));
  for (const auto& [key, block] : entries_) {
    AppendHandle(out, block);
    out.Append(key);
  }
}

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
  AppendHandle(out, leaves_.entries()[leaf - blocks_before_leaf_.begin()].block);
  out.AppendBig(static_cast<uint32_t>(middle - *leaf));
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
