#include "hfile/index_entries.h"

#include <algorithm>

#include "base/cell.h"

namespace hbulk::hfile {
namespace {

// HBase's default. It makes each level smaller than the last, however long the keys.
constexpr size_t kMinIndexEntries = 16;

constexpr size_t kHandleSize = sizeof(uint64_t) + sizeof(uint32_t);

void AppendHandle(Buffer& out, BlockHandle block) {
  out.AppendBig(block.offset);
  out.AppendBig(block.size);
}

BlockHandle ParseHandle(ByteReader& in) { return {in.Big<uint64_t>(), in.Big<uint32_t>()}; }

}  // namespace

IndexEntries IndexEntries::ParseRoot(ByteReader& in, uint32_t count) {
  IndexEntries root;
  for (; count > 0 && in.ok(); --count) {
    const BlockHandle block = ParseHandle(in);
    root.Add(in.Bytes(in.HadoopVarint()), block);
  }
  return root;
}

std::optional<IndexEntries> IndexEntries::ParseNonRoot(std::string_view raw) {
  ByteReader in(raw);
  const size_t count = in.Big<uint32_t>();
  size_t start = in.Big<uint32_t>();
  ByteReader ends(in.Bytes(count * sizeof(uint32_t)));
  if (count == 0 || start != 0) return std::nullopt;
  IndexEntries node;
  while (in.ok() && !ends.rest().empty()) {
    const size_t end = ends.Big<uint32_t>();
    const BlockHandle block = ParseHandle(in);
    node.Add(in.Bytes(end - start - kHandleSize), block);
    start = end;
  }
  return in.ok() && in.rest().empty() ? std::optional(std::move(node)) : std::nullopt;
}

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

bool IndexEntries::HasCellKeys() const {
  return std::ranges::all_of(
      entries_, [](const Entry& entry) { return CellKey::Parse(entry.key).has_value(); });
}

MiddleEntry MiddleEntry::Parse(ByteReader& in) { return {ParseHandle(in), in.Big<uint32_t>()}; }

void MiddleEntry::AppendTo(Buffer& out) const {
  AppendHandle(out, leaf);
  out.AppendBig(position);
}

}  // namespace hbulk::hfile
