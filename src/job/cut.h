// HBase takes a file only if all its rows lie in one region.
#pragma once

#include <span>
#include <string>

#include "base/table.h"
#include "hbulk/monitor.h"
#include "hfile/reader.h"
#include "job/manifest.h"

namespace hbulk {

// Whether a region starts after the file's first row and at or before its last.
bool Straddles(const StagedFile& file, std::span<const std::string> split_rows);

// Writes the file's cells and tags to new files under `directory`, one for each region that has
// any. They keep the file's codec, encoding and bloom type. A failure may leave some behind.
Result<Manifest> CutFile(const hfile::Reader& reader, std::span<const std::string> split_rows,
                         const TableDescriptor& table, const Location& directory,
                         const JobMonitor& monitor);

}  // namespace hbulk
