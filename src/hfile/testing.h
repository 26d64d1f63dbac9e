// HFiles in memory, for the unit tests.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "base/delimited.h"
#include "base/escape.h"
#include "base/testing.h"
#include "hfile/check.h"
#include "hfile/index_cursor.h"
#include "hfile/scanner.h"
#include "hfile/writer.h"

namespace hbulk::hfile {

inline constexpr BlockEncoding kAllEncodings[] = {BlockEncoding::kNone, BlockEncoding::kPrefix,
                                                  BlockEncoding::kDiff, BlockEncoding::kFastDiff,
                                                  BlockEncoding::kRowIndexV1};

struct OwnedCell {
  std::string row;
  std::string family = "cf";
  std::string qualifier = "q";
  int64_t timestamp = 1000;
  CellType type = CellType::kPut;
  std::string value;
  std::string tags;

  static OwnedCell Of(const Cell& cell) {
    using std::string;
    return {string(cell.row), string(cell.family), string(cell.qualifier), cell.timestamp,
            cell.type,        string(cell.value),  string(cell.tags)};
  }
  CellKey key() const { return {row, family, qualifier, timestamp, type}; }
  bool operator==(const OwnedCell&) const = default;

  friend void PrintTo(const OwnedCell& cell, std::ostream* out) {
    *out << Quoted(cell.key().ToString()) << "=" << Quoted(cell.value);
  }
};
using OwnedCells = std::vector<OwnedCell>;

// One cell in each of the rows PREFIX00000, PREFIX00002, PREFIX00004 and so on.
inline OwnedCells EvenRows(size_t count, std::string_view prefix = "row") {
  OwnedCells cells;
  for (size_t i = 0; i < count; ++i) {
    cells.push_back({.row = fmt::format("{}{:05}", prefix, 2 * i), .value = fmt::format("v{}", i)});
  }
  return cells;
}

// With a block for each of these rows, 40 make an index of two levels and 300 one of three.
inline OwnedCells LongRows(size_t count) { return EvenRows(count, std::string(8200, 'r')); }

inline Layout SmallBlocks(uint32_t block_size = 256) {
  return {.family = {.name = "cf", .block_size = block_size}};
}

inline Layout RandomLayout(Random& random) {
  using enum Compression;
  return {.family = {.name = random.Pick<std::string>({"0", "cf", std::string(127, 'f')}),
                     .compression = random.Pick({kNone, kGz, kSnappy, kLz4, kZstd}),
                     .encoding = kAllEncodings[random.Between(0, std::size(kAllEncodings) - 1)],
                     .bloom = random.Pick({BloomType::kNone, BloomType::kRow, BloomType::kRowCol,
                                           BloomType::kRowPrefix}),
                     .bloom_prefix_size = random.Pick({1U, 3U, 300U}),
                     .block_size = random.Pick({1U, 200U, 4096U, 65536U})},
          .zstd = random.Pick({ZstdLayout::kBareFrames, ZstdLayout::kBlockStream}),
          .tags = random.OneIn(2)};
}

// Sorted. Few letters and sizes, so that neighbours share much, or are equal.
inline OwnedCells RandomCells(Random& random, const Layout& layout, size_t count) {
  using enum CellType;
  const auto bytes = [&](std::initializer_list<size_t> sizes) {
    std::string text(random.Pick(sizes), 'a');
    for (size_t i = text.size() - std::min<size_t>(text.size(), 3); i < text.size(); ++i) {
      text[i] = random.Pick({'\0', 'a', '\x80', '\xFF'});
    }
    return text;
  };
  OwnedCells cells;
  for (OwnedCell cell{.family = layout.family.name}; cells.size() < count; cells.push_back(cell)) {
    if (cells.empty() || random.OneIn(4)) cell.row = bytes({1, 2, 3, 20, 20, 70, 255, 256, 257});
    if (!random.OneIn(4)) cell.qualifier = bytes({0, 1, 2, 9, 40, 130});
    if (random.OneIn(2)) {
      cell.timestamp = random.Pick<int64_t>(
          {0, -1, 255, 256, INT64_MIN, INT64_MAX, 1'700'000'000'000, 1'700'000'000'001,
           static_cast<int64_t>(random.Bits()) >> random.Between(0, 63)});
    }
    cell.type = random.OneIn(8)
                    ? random.Pick({kDelete, kDeleteColumn, kDeleteFamily, kDeleteFamilyVersion})
                    : kPut;
    if (!random.OneIn(3)) cell.value = bytes({0, 1, 5, 33, 65, 127, 128});
    Buffer tags;
    for (size_t i = layout.tags ? random.Pick({0, 0, 1, 12}) : 0; i > 0; --i) AppendTtlTag(tags, i);
    cell.tags = tags.view();
  }
  std::ranges::stable_sort(cells, {}, &OwnedCell::key);
  return cells;
}

inline BlockBatch Encode(const Layout& layout, std::span<const OwnedCell> cells) {
  BlockEncoder encoder(layout);
  while (!cells.empty()) {
    // Rows of more cells take several calls.
    constexpr size_t kCellsAtOnce = 3;
    std::deque<Buffer> held;
    const auto pad = [&](std::string_view bytes) { return held.emplace_back(bytes).view(); };
    const std::string& row = cells.front().row;
    std::vector<RowCell> part;
    for (; !cells.empty() && cells[0].row == row && part.size() < kCellsAtOnce;
         cells = cells.subspan(1)) {
      const OwnedCell& cell = cells[0];
      part.push_back(
          {pad(cell.qualifier), cell.timestamp, cell.type, pad(cell.value), pad(cell.tags)});
    }
    Must(encoder.Add(pad(row), part));
  }
  encoder.Flush();
  return std::move(encoder.batch());
}

class MemoryFile {
 public:
  std::string bytes;
  size_t reads = 0;
  size_t bytes_read = 0;

  static MemoryFile Of(const Layout& layout, std::vector<BlockBatch> batches) {
    MemoryFile file;
    Writer writer(file.Create(), layout);
    for (BlockBatch& batch : batches) Must(writer.Append(batch));
    Must(writer.Finish());
    return file;
  }
  static MemoryFile Of(const Layout& layout, const OwnedCells& cells) {
    return Of(layout, std::vector{Encode(layout, cells)});
  }

  std::unique_ptr<WritableFile> Create() { return std::make_unique<Handle>(*this); }

  Result<Reader> Open(size_t read_size = 64 * kKiB) {
    return Reader::Open({std::make_unique<Handle>(*this), "mem:///file", bytes.size(), read_size});
  }

  Status Check() {
    JobMonitor monitor;
    return hfile::Check(TRY(Open()), monitor);
  }

  // Needs an intact file.
  std::vector<BlockHandle> Blocks(std::optional<BlockType> type = {}) const {
    std::vector<BlockHandle> blocks;
    for (size_t at = 0; at < bytes.size() - kTrailerSize; at += HeaderAt(at).size) {
      if (!type || HeaderAt(at).type == type) blocks.push_back({at, HeaderAt(at).size});
    }
    return blocks;
  }

  // Lets `edit` change a block's stored bytes and the header's other fields, and makes its
  // checksums right again.
  void Reseal(BlockHandle block, const std::function<void(std::span<char>, BlockHeader&)>& edit) {
    BlockHeader header = HeaderAt(block.offset);
    char* const start = &bytes[block.offset];
    const std::span payload(start + kBlockHeaderSize, start + header.checked_size);
    edit(payload, header);
    SealBlock(start, header.type, payload.size(), header.raw_size, header.previous_offset);
  }

  void EditTrailer(const std::function<void(Trailer&)>& edit, uint8_t major = 3,
                   uint8_t minor = 3) {
    Trailer trailer;
    ParseDelimited(bytes.substr(bytes.size() - kTrailerSize), kTrailerMagic, trailer);
    edit(trailer);
    std::string tail = Delimited(kTrailerMagic, trailer);
    tail.resize(major == 2 ? kVersion2TrailerSize : kTrailerSize);
    StoreBig<uint32_t>(&tail[tail.size() - sizeof(uint32_t)], minor << 24 | major);
    bytes.replace(bytes.size() - kTrailerSize, kTrailerSize, tail);
  }

 private:
  struct Handle final : ReadableFile, WritableFile {
    explicit Handle(MemoryFile& owner) : file(owner) {}

    Status ReadAt(uint64_t offset, std::span<char> out) override {
      ++file.reads;
      file.bytes_read += out.size();
      EXPECT_EQ(file.bytes.copy(out.data(), out.size(), offset), out.size());
      return {};
    }
    Status Append(std::string_view more) override {
      file.bytes += more;
      return {};
    }
    Status Close() override { return {}; }

    MemoryFile& file;
  };

  BlockHeader HeaderAt(size_t offset) const {
    return Must(BlockHeader::Parse(std::string_view(bytes).substr(offset, kBlockHeaderSize)));
  }
};

// All that is left in a scanner.
template <typename Cells>
Result<OwnedCells> Drain(Cells&& source) {
  OwnedCells all;
  for (;;) {
    const std::span<const Cell> cells = TRY(source.Next());
    if (cells.empty()) return all;
    for (const Cell& cell : cells) all.push_back(OwnedCell::Of(cell));
  }
}

// The cells of `row`, from just the blocks that the index names for it.
inline Result<OwnedCells> ReadRow(const Reader& reader, std::string_view row) {
  IndexCursor index(reader);
  BlockInput input(reader.source(), 0);
  CellDecoder decoder;
  OwnedCells found;
  for (TRY(index.Seek({.row = row}));; TRY(index.Next())) {
    const BlockType type = DataBlockType(reader.cell_format().encoding);
    TRY(reader.StartDecoding(TRY(input.Read(index.block(), type)), decoder));
    while (!decoder.done()) {
      for (const Cell& cell : decoder.Next()) {
        if (cell.row == row) found.push_back(OwnedCell::Of(cell));
      }
    }
    if (!index.next_key() || index.next_key()->row > row) return found;
  }
}

inline Result<OwnedCells> ReadAll(MemoryFile& file) {
  const Reader reader = TRY(file.Open());
  return Drain(Scanner(reader));
}

}  // namespace hbulk::hfile
