#include "hfile/testing.h"

namespace hbulk::hfile {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

template <typename T>
void ExpectCleanFailure(const Result<T>& result) {
  ASSERT_FALSE(result);
  if (result.error().code == ErrorCode::kUnsupported) return;
  EXPECT_EQ(result.error().code, ErrorCode::kCorrupt);
  EXPECT_THAT(result.error().message, StartsWith("mem:///file: at byte "));
}

// Visits every byte but most of the trailer's padding.
void ForEachPosition(const MemoryFile& file, const std::function<void(size_t)>& visit) {
  const size_t padding = file.bytes.size() - kTrailerSize + 100;
  for (size_t at = 0; at < file.bytes.size(); ++at) {
    if (at == padding) at = file.bytes.size() - 8;
    visit(at);
  }
}

TEST(HFileCorruption, EveryChangedByteIsDetectedOrHarmless) {
  ForEachSeed(4, [](Random& random) {
    const Layout layout = RandomLayout(random);
    const OwnedCells cells = RandomCells(random, layout, 6);
    const MemoryFile original = MemoryFile::Of(layout, cells);
    ForEachPosition(original, [&](size_t at) {
      MemoryFile file = original;
      file.bytes[at] ^= static_cast<char>(1 << random.Between(0, 7));
      const Result<OwnedCells> found = ReadAll(file);
      const Status checked = file.Check();
      if (found) {
        EXPECT_EQ(*found, cells) << at;
      } else {
        ExpectCleanFailure(found);
      }
      // Only turning a block's checksums off, or the trailer's idle fields, can pass a check.
      const bool in_block = at < file.bytes.size() - kTrailerSize;
      if (!found || (in_block && file.bytes[at] != 0)) ExpectCleanFailure(checked);
    });
  });
}

TEST(HFileCorruption, EveryTruncationIsDetected) {
  const MemoryFile original = MemoryFile::Of(SmallBlocks(), EvenRows(30));
  ForEachPosition(original, [&](size_t at) {
    MemoryFile file = original;
    file.bytes.resize(at);
    ExpectCleanFailure(ReadAll(file));
    file.bytes = original.bytes.substr(at + 1);
    ExpectCleanFailure(ReadAll(file));
  });
}

TEST(HFileCorruption, GarbageUnderGoodChecksumsNeverCrashesOrShortensAScan) {
  ForEachSeed(60, [](Random& random) {
    Layout layout = RandomLayout(random);
    if (!random.OneIn(4)) layout.family.compression = Compression::kNone;
    OwnedCells cells = RandomCells(random, layout, 20);
    if (random.OneIn(25)) {
      cells = LongRows(20);
      layout = SmallBlocks();
    }
    const MemoryFile original = MemoryFile::Of(layout, cells);
    const std::vector<BlockHandle> blocks = original.Blocks();
    for (int round = 0; round < 40; ++round) {
      MemoryFile file = original;
      file.Reseal(blocks[random.Between(0, blocks.size() - 1)], [&](auto payload, auto& header) {
        if (random.OneIn(20)) header.raw_size = random.Pick({0U, header.raw_size + 1, 1U << 30});
        for (size_t left = payload.empty() ? 0 : random.Pick({1, 1, 4}); left > 0; --left) {
          const size_t reach = std::min(payload.size(), random.Pick<size_t>({24, SIZE_MAX}));
          payload[random.Between(0, reach - 1)] =
              random.Pick({'\0', '\1', '\x7F', '\x80', '\xFF', static_cast<char>(random.Bits())});
        }
      });
      if (const Result<OwnedCells> found = ReadAll(file)) {
        EXPECT_EQ(found->size(), cells.size());
      } else {
        ExpectCleanFailure(found);
      }
      if (const Status checked = file.Check(); !checked) ExpectCleanFailure(checked);
      if (const Result<Reader> reader = file.Open()) std::ignore = ReadRow(*reader, cells[5].row);
    }
  });
}

// Also reaches what we never write: compressed tags and sequence ids.
TEST(HFileCorruption, DecodersStayInsideRandomBlocks) {
  ForEachSeed(1000, [](Random& random) {
    Layout layout = RandomLayout(random);
    layout.family.compression = Compression::kNone;
    layout.family.block_size = kMiB;
    const BlockBatch batch = Encode(layout, RandomCells(random, layout, 3));
    Buffer raw(batch.bytes.view().substr(kBlockHeaderSize, batch.blocks[0].payload_size));
    raw.Append(random.Bytes(300, std::string_view("\0\0\0\1\2\x0C\x18\x78\x7F\xFF", 10)));
    CellDecoder decoder({layout.family.encoding, layout.tags, random.OneIn(2), random.OneIn(4)});
    decoder.Start(raw.view());
    while (!decoder.done()) {
      for (const Cell& cell : decoder.Next()) {
        const OwnedCell copy = OwnedCell::Of(cell);
        EXPECT_LE(copy.row.size() + copy.qualifier.size() + copy.value.size(), raw.size());
      }
    }
  });
}

TEST(HFileCorruption, ATrailerThatEndsTheDataEarlyFailsEvenWithAMatchingCount) {
  MemoryFile file = MemoryFile::Of(SmallBlocks(), EvenRows(100));
  const uint64_t offset = file.Blocks(BlockType::kData)[5].offset;
  file.EditTrailer([&](Trailer& trailer) { trailer.set_last_data_block_offset(offset); });
  EXPECT_THAT(ErrorText(ReadAll(file)), HasSubstr("the trailer counts 100 cells"));
  const std::string lost(CellKey::Parse(Must(file.Open()).root().entries()[6].key)->row);
  const auto kept = [&](const OwnedCell& cell) { return cell.row < lost; };
  file.EditTrailer([&](Trailer& t) { t.set_cells(std::ranges::count_if(EvenRows(100), kept)); });
  EXPECT_THAT(ErrorText(ReadAll(file)), HasSubstr("does not end with hfile.LASTKEY"));
}

}  // namespace
}  // namespace hbulk::hfile
