#include "job/cut.h"

#include <algorithm>

#include "base/escape.h"
#include "hfile/block_encoder.h"
#include "hfile/scanner.h"
#include "job/family_writer.h"

namespace hbulk {
namespace {

constexpr size_t kBatchSize = kMiB;

Result<hfile::Layout> LayoutOfPieces(const hfile::Reader& reader, const TableDescriptor& table) {
  hfile::Layout layout = reader.layout();
  if (const FamilySettings* family = table.FindFamily(layout.family.name)) {
    layout.family.block_size = family->block_size;
  }
  if (hfile::Compressor::Make(layout)) return layout;
  return Fail(ErrorCode::kUnsupported, "hbulk cannot write {}", NameOf(layout.family.compression));
}

Result<Manifest> WritePieces(const hfile::Reader& reader, std::span<const std::string> split_rows,
                             const hfile::Layout& layout, const Location& directory,
                             const JobMonitor& monitor) {
  Manifest pieces;
  hfile::BlockEncoder encoder(layout);
  FamilyWriter writer(directory, layout, UINT64_MAX);
  const auto end_piece = [&]() -> Status {
    encoder.Flush();
    TRY(writer.Append(encoder.batch()));
    return writer.Finish(pieces);
  };

  auto next_split = split_rows.begin();
  hfile::Scanner scanner(reader);
  for (auto cells = TRY(scanner.Next()); !cells.empty(); cells = TRY(scanner.Next())) {
    TRY(monitor.CheckCancelled());
    for (const Cell& cell : cells) {
      if (cell.family != layout.family.name) {
        return Fail(ErrorCode::kCorrupt, "it mixes the families {} and {}",
                    Quoted(layout.family.name), Quoted(cell.family));
      }
      if (next_split != split_rows.end() && cell.row >= *next_split) {
        TRY(end_piece());
        next_split = std::upper_bound(next_split, split_rows.end(), std::string_view(cell.row));
      }
      TRY(encoder.Add(cell.row, {static_cast<const RowCell*>(&cell), 1}));
    }
    if (encoder.batch().Footprint() >= kBatchSize) TRY(writer.Append(encoder.batch()));
  }
  TRY(end_piece());
  // Only rows out of order could leave a piece straddling, and cutting again would not help.
  if (std::ranges::any_of(pieces, [&](auto& piece) { return Straddles(piece, split_rows); })) {
    return Fail(ErrorCode::kCorrupt, "its rows are out of order");
  }
  return pieces;
}

}  // namespace

bool Straddles(const StagedFile& file, std::span<const std::string> split_rows) {
  return std::ranges::upper_bound(split_rows, file.first_row) !=
         std::ranges::upper_bound(split_rows, file.last_row);
}

Result<Manifest> CutFile(const hfile::Reader& reader, std::span<const std::string> split_rows,
                         const TableDescriptor& table, const Location& directory,
                         const JobMonitor& monitor) {
  auto pieces = LayoutOfPieces(reader, table).and_then([&](const hfile::Layout& layout) {
    return WritePieces(reader, split_rows, layout, directory, monitor);
  });
  if (pieces || pieces.error().code == ErrorCode::kCancelled) return pieces;
  return Failure(pieces.error()).At("cannot cut {} at a region boundary", reader.source().url);
}

}  // namespace hbulk
