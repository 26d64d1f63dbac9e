#include "snapshot/open_file.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"

namespace hbulk::snapshot {
namespace {

namespace info = hfile::info;

// For the cells that a file adds to a shared row, and for the small parts of its reader.
constexpr uint64_t kPartMemory = 32 * kKiB;

// From an index block's bytes to its parsed entries.
constexpr uint64_t kIndexExpansion = 3;

// A file that was exported and loaded again carries several; the last counts.
std::optional<int64_t> SequenceIdInName(std::string_view name) {
  constexpr std::string_view kMark = "SeqId_";
  const size_t mark = name.rfind(kMark);
  if (mark == std::string_view::npos) return std::nullopt;
  name.remove_prefix(mark + kMark.size());
  return ParseInteger<int64_t>(name.substr(0, name.find('_')));
}

// Bloom filters and the tail hardly compress, and would hide how well the rest does.
double ExpansionOf(const hfile::Reader& reader) {
  uint64_t others = reader.source().size - reader.trailer().root_index_offset();
  for (const auto* bloom : {&reader.bloom(), &reader.delete_bloom()}) {
    if (!*bloom) continue;
    for (const auto& chunk : (*bloom)->chunks.entries()) others += chunk.block.size;
  }
  const auto rest = [&](uint64_t size) {
    return static_cast<double>(size > others ? size - others : 1);
  };
  return rest(reader.trailer().raw_file_size()) / rest(reader.source().size);
}

}  // namespace

Result<std::shared_ptr<const OpenFile>> OpenFile::Open(const StoreFile& file, size_t family,
                                                       std::atomic<uint64_t>& meter) {
  auto open = std::make_shared<OpenFile>(TRY(OpenStoreFile(file)), family);
  hfile::Reader& reader = open->reader;
  reader.Meter(meter);
  open->expansion = ExpansionOf(reader);
  if (reader.cells() > 0 && reader.first_key().row > reader.last_key().row) {
    return reader.source().Corrupt(0, "cells are out of order: the first row is after the last");
  }
  if (file.half == StoreFile::Half::kTop) open->half.start = file.split_row;
  if (file.half == StoreFile::Half::kBottom) open->half.stop = file.split_row;

  // Unsigned, as -1 stands for none and a damaged id may be any.
  const hfile::InfoMap& map = reader.info();
  const std::optional<int64_t> named = SequenceIdInName(file.name);
  const std::optional<int64_t> recorded =
      named ? named : map.Integer<int64_t>(info::kMaxSequenceId);
  uint64_t id = recorded.value_or(-1);
  if (recorded && file.half == StoreFile::Half::kTop) ++id;

  const std::optional<int64_t> load_time = map.Integer<int64_t>(info::kBulkLoadTime);
  if (named || load_time) {
    if (map.Flag(info::kSkipResetSequenceId) == true) {
      ++id;
    } else {
      open->sequence_id = id;
    }
  }
  open->rank = {id, -reader.source().size, load_time.value_or(INT64_MAX), file.name};
  return open;
}

RowRange OpenFile::Rows() const {
  return half.Intersect({std::string(reader.first_key().row), RowAfter(reader.last_key().row)});
}

uint64_t OpenFile::IndexMemory() const {
  const hfile::Trailer& trailer = reader.trailer();
  const uint64_t nodes =
      std::min((trailer.index_levels() - 1) * hfile::kIndexBlockSize, trailer.raw_index_size());
  uint64_t memory = reader.root().Footprint() + kIndexExpansion * nodes;
  for (const auto* bloom : {&reader.bloom(), &reader.delete_bloom()}) {
    if (*bloom) memory += (*bloom)->chunks.Footprint();
  }
  for (const auto& [key, value] : reader.info().entries()) memory += key.size() + value.size();
  return memory;
}

uint64_t OpenFile::BlockMemory(uint64_t stored_size, std::optional<uint64_t> raw_size) const {
  const double guess = std::min<double>(expansion * static_cast<double>(stored_size), INT32_MAX);
  const bool compressed = reader.source().compression != Compression::kNone;
  const uint64_t raw = compressed ? raw_size.value_or(static_cast<uint64_t>(guess)) : stored_size;
  return kPartMemory + stored_size + (compressed ? raw : 0) +
         hfile::CellDecoder::Footprint(reader.cell_format(), raw);
}

}  // namespace hbulk::snapshot
