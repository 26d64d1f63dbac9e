#include "snapshot/open_file.h"

#include <algorithm>
#include <utility>

#include "base/strings.h"

namespace hbulk::snapshot {
namespace {

namespace info = hfile::info;

// A file that was exported and loaded again carries several; the last counts.
std::optional<int64_t> SequenceIdInName(std::string_view name) {
  constexpr std::string_view kMark = "SeqId_";
  const size_t mark = name.rfind(kMark);
  if (mark == std::string_view::npos) return std::nullopt;
  name.remove_prefix(mark + kMark.size());
  return ParseInteger<int64_t>(name.substr(0, name.find('_')));
}

}  // namespace

Result<std::shared_ptr<const OpenFile>> OpenFile::Open(const StoreFile& file, size_t family,
                                                       std::atomic<uint64_t>& meter) {
  auto open = std::make_shared<OpenFile>(TRY(OpenStoreFile(file)), family);
  hfile::Reader& reader = open->reader;
  reader.Meter(meter);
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

}  // namespace hbulk::snapshot
