#include "hfile/testing.h"

namespace hbulk::hfile {
namespace {

using testing::HasSubstr;

class HFileCheck : public testing::Test {
 protected:
  // Adds `amount` to the byte that lies `distance` after the start of the first `text` in the
  // first block of `type`.
  void Bump(BlockType type, std::string_view text, size_t distance, char amount = 1) {
    file.Reseal(file.Blocks(type).front(), [&](std::span<char> payload, BlockHeader&) {
      const size_t at = std::string_view(payload).find(text);
      ASSERT_NE(at, std::string_view::npos);
      payload[at + distance] += amount;
    });
  }

  // The value follows its key after two bytes of protobuf.
  void BumpInfo(std::string_view key, size_t byte) {
    Bump(BlockType::kFileInfo, key, key.size() + 2 + byte);
  }

  void BumpLastByte(BlockType type, size_t from_end = 0) {
    file.Reseal(file.Blocks(type).front(), [&](std::span<char> payload, BlockHeader&) {
      ++payload[payload.size() - 1 - from_end];
    });
  }

  void ExpectFault(const std::string& text) {
    EXPECT_THAT(ErrorText(file.Check()), HasSubstr(text));
  }

  MemoryFile file = MemoryFile::Of(SmallBlocks(), EvenRows(100));
};

TEST_F(HFileCheck, FindsABadChecksumInABlockThatScansSkip) {
  const BlockHandle chunk = file.Blocks(BlockType::kBloomChunk).front();
  file.bytes[chunk.offset + kBlockHeaderSize] ^= 1;
  EXPECT_EQ(ErrorText(ReadAll(file)), "no error");
  ExpectFault(fmt::format("mem:///file: at byte {}: bytes 0 to", chunk.offset));
}

TEST_F(HFileCheck, FindsCellsOutOfOrder) {
  Bump(BlockType::kData, "row00004", 7, -4);
  ExpectFault("cell row00000/cf:q/1000/Put is out of order: it follows row00002/");
}

TEST_F(HFileCheck, FindsASecondFamily) {
  Bump(BlockType::kData, "row00004", 10);
  ExpectFault("row00004/cg:q/1000/Put is not in the file's family");
}

TEST_F(HFileCheck, FindsAnIllegalType) {
  Bump(BlockType::kData, "row00004", 20);
  ExpectFault("illegal type");
}

TEST_F(HFileCheck, FindsDamagedTags) {
  Layout layout = SmallBlocks();
  layout.tags = true;
  file = MemoryFile::Of(layout, OwnedCells{{.row = "r", .tags = std::string("\0\5x", 3)}});
  ExpectFault("damaged tags");
}

TEST_F(HFileCheck, FindsAWrongRowIndex) {
  Layout layout = SmallBlocks();
  layout.family.encoding = BlockEncoding::kRowIndexV1;
  file = MemoryFile::Of(layout, EvenRows(100));
  BumpLastByte(BlockType::kEncodedData, sizeof(uint32_t));
  ExpectFault("row index does not match");
}

TEST_F(HFileCheck, FindsAFirstIndexKeyThatIsNotTheFirstKey) {
  Bump(BlockType::kRootIndex, "row00000", 7, -1);
  ExpectFault("index key is row0000/");
}

TEST_F(HFileCheck, FindsAnIndexKeyOutsideTheGapBetweenItsBlocks) {
  const MemoryFile original = file;
  const std::string key = Must(file.Open()).root().entries()[1].key;
  for (const char amount : {'\1', '\xFF'}) {
    file = original;
    Bump(BlockType::kRootIndex, key, 2, amount);
    ExpectFault("the block's index key is");
  }
}

TEST_F(HFileCheck, FindsAnIndexEntryThatMissesItsBlock) {
  Bump(BlockType::kRootIndex, "", 7);
  ExpectFault("at byte 1 for data block 0");
}

TEST_F(HFileCheck, FindsFaultsAtEveryLevelOfADeepIndex) {
  const MemoryFile original = MemoryFile::Of(SmallBlocks(), LongRows(300));
  for (const BlockType type :
       {BlockType::kRootIndex, BlockType::kIntermediateIndex, BlockType::kLeafIndex}) {
    file = original;
    Bump(type, "rrr", 0);
    ExpectFault("is not the first of the index block");
  }
  file = original;
  BumpLastByte(BlockType::kRootIndex);
  ExpectFault("mid-key");
}

TEST_F(HFileCheck, FindsABrokenChainOfDataBlocks) {
  file.Reseal(file.Blocks(BlockType::kData)[2],
              [](auto, BlockHeader& header) { header.previous_offset = 0; });
  ExpectFault("previous data block at byte 0");
}

TEST_F(HFileCheck, FindsWrongCountsAndOffsetsInTheTrailer) {
  const uint64_t second = file.Blocks(BlockType::kData)[1].offset;
  const auto expect = [original = file, this](const std::function<void(Trailer&)>& edit,
                                              const std::string& text) {
    file = original;
    file.EditTrailer(edit);
    ExpectFault(text);
  };
  expect([](Trailer& t) { t.set_cells(99); }, "counts 99 cells, but the data blocks hold 100");
  expect([](Trailer& t) { t.set_cells(0); }, "counts 0 cells");
  expect([](Trailer& t) { t.set_root_index_entries(2); }, "root index of 2 entries");
  expect([](Trailer& t) { t.set_file_info_offset(7); }, "file info is not at byte 7");
  expect([&](Trailer& t) { t.set_first_data_block_offset(second); }, "puts the first data block");
  expect([&](Trailer& t) { t.set_last_data_block_offset(second); }, "puts the last data block");
}

TEST_F(HFileCheck, FindsWrongFileInfo) {
  const MemoryFile original = file;
  for (const auto& [key, byte] :
       {std::pair(info::kLastKey, 4), {info::kTimeRange, 7}, {info::kDeleteFamilyCount, 7}}) {
    file = original;
    BumpInfo(key, byte);
    ExpectFault(fmt::format("{} is wrong", key));
  }
}

TEST_F(HFileCheck, FindsKeysThatABloomLacks) {
  for (const BloomType bloom : {BloomType::kRow, BloomType::kRowCol, BloomType::kRowPrefix}) {
    Layout layout = SmallBlocks();
    layout.family.bloom = bloom;
    layout.family.bloom_prefix_size = 7;
    const MemoryFile original = MemoryFile::Of(layout, EvenRows(100));
    file = original;
    file.Reseal(file.Blocks(BlockType::kBloomChunk).front(), [](std::span<char> bits, auto&) {
      *std::ranges::find_if(bits, [](char byte) { return byte != 0; }) = 0;
    });
    ExpectFault("the bloom filter lacks");

    file = original;
    Bump(BlockType::kFileInfo, info::kLastBloomKey, info::kLastBloomKey.size() + 4, -1);
    ExpectFault("the bloom filter lacks row00000");
  }
}

}  // namespace
}  // namespace hbulk::hfile
