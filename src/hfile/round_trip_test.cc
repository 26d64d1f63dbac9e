#include "hfile/testing.h"

namespace hbulk::hfile {
namespace {

using testing::HasSubstr;

void ExpectHolds(MemoryFile& file, const OwnedCells& cells) {
  EXPECT_EQ(Must(ReadAll(file)), cells);
  EXPECT_EQ(ErrorText(file.Check()), "no error");
}

TEST(HFileRoundTrip, EveryLayoutReturnsTheCellsOfSeveralEncoders) {
  ForEachSeed(300, [](Random& random) {
    const Layout layout = RandomLayout(random);
    const OwnedCells cells = RandomCells(random, layout, random.Pick({1, 2, 30, 300}));
    std::vector<BlockBatch> batches;
    for (size_t start = 0, end = 1; start < cells.size(); ++end) {
      if (end < cells.size() && (cells[end].key() == cells[end - 1].key() || !random.OneIn(200))) {
        continue;
      }
      batches.push_back(Encode(layout, std::span(cells).subspan(start, end - start)));
      start = end;
    }
    MemoryFile file = MemoryFile::Of(layout, std::move(batches));
    ExpectHolds(file, cells);

    const Reader reader = Must(file.Open());
    EXPECT_EQ(reader.first_key(), cells.front().key());
    EXPECT_EQ(reader.last_key(), cells.back().key());
    const Layout& found = reader.layout();
    EXPECT_EQ(found.family.name, layout.family.name);
    EXPECT_EQ(found.family.compression, layout.family.compression);
    EXPECT_EQ(found.family.encoding, layout.family.encoding);
    EXPECT_EQ(found.family.bloom, layout.family.bloom);
    EXPECT_EQ(found.tags, layout.tags);
    EXPECT_TRUE(found.zstd == layout.zstd || layout.family.compression != Compression::kZstd);
  });
}

TEST(HFileRoundTrip, TheIndexLeadsToAllCellsOfARow) {
  ForEachSeed(60, [](Random& random) {
    const Layout layout = RandomLayout(random);
    const OwnedCells cells = RandomCells(random, layout, 150);
    MemoryFile file = MemoryFile::Of(layout, cells);
    const Reader reader = Must(file.Open(random.Pick({0, 100, 5000})));
    for (int i = 0; i < 8; ++i) {
      const std::string& near = cells[random.Between(0, cells.size() - 1)].row;
      const auto row = random.Pick<std::string>(
          {near, near, near + '\0', near.substr(0, 1), "", "\xFF\xFF\xFF\xFF"});
      OwnedCells expected = cells;
      std::erase_if(expected, [&](const OwnedCell& cell) { return cell.row != row; });
      EXPECT_EQ(Must(ReadRow(reader, row)), expected) << Quoted(row);
    }
  });
}

TEST(HFileRoundTrip, DeepIndexesLeadToEveryRow) {
  for (const auto& [rows, levels] : {std::pair(16, 2), {17, 2}, {40, 2}, {256, 3}, {300, 3}}) {
    const OwnedCells cells = LongRows(rows);
    MemoryFile file = MemoryFile::Of(SmallBlocks(), cells);
    ExpectHolds(file, cells);
    const Reader reader = Must(file.Open());
    EXPECT_EQ(reader.trailer().index_levels(), levels);
    for (const OwnedCell& cell : cells)
      EXPECT_EQ(Must(ReadRow(reader, cell.row)), OwnedCells{cell});
  }
}

TEST(HFileRoundTrip, HugeCellsSpanChunksOfEveryCodec) {
  ForEachSeed(25, [](Random& random) {
    const Layout layout = RandomLayout(random);
    OwnedCells cells = EvenRows(4, std::string(kMaxRowSize - 5, 'r'));
    for (OwnedCell& cell : cells) cell.family = layout.family.name;
    cells[1].value.assign(random.Between(200'000, 700'000), 'v');
    cells[2].qualifier.assign(100'000, 'q');
    MemoryFile file = MemoryFile::Of(layout, cells);
    ExpectHolds(file, cells);
  });
}

TEST(HFileRoundTrip, SharedKeysFarLargerThanTheirBlockComeInSmallBatches) {
  for (const BlockEncoding encoding : kAllEncodings) {
    Layout layout = SmallBlocks(16 * kMiB);
    layout.family.encoding = encoding;
    OwnedCells cells = EvenRows(200, std::string(5000, 'r'));
    for (size_t i = 100; i < cells.size(); ++i) cells[i] = {.row = "s", .qualifier = cells[i].row};
    MemoryFile file = MemoryFile::Of(layout, cells);
    ExpectHolds(file, cells);
  }
}

TEST(HFileRoundTrip, BloomOfManyChunksHoldsEveryRowAndRejectsMostOthers) {
  const Layout layout = SmallBlocks(64 * kKiB);
  BlockEncoder encoder(layout);
  const RowCell cell;
  Buffer row;
  const auto row_of = [&](uint32_t number) {
    row.Clear();
    row.AppendBig(number);
    row.Append("\x80\xFF");
    return row.view();
  };
  for (uint32_t i = 0; i < 120'000; ++i) Must(encoder.Add(row_of(2 * i), {&cell, 1}));
  encoder.Flush();
  MemoryFile file = MemoryFile::Of(layout, std::vector{encoder.batch()});
  EXPECT_EQ(ErrorText(file.Check()), "no error");

  const Reader reader = Must(file.Open());
  EXPECT_EQ(reader.bloom()->chunks.entries().size(), 2);
  BloomReader bloom(reader.source(), *reader.bloom());
  int false_positives = 0;
  for (uint32_t i = 0; i < 10'000; ++i) {
    false_positives += int{Must(bloom.MayContain(row_of(24 * i + 1), ""))};
  }
  EXPECT_LT(false_positives, 150);
}

TEST(HFileWriter, RollsOnlyBetweenRows) {
  ForEachSeed(30, [](Random& random) {
    const Layout layout = RandomLayout(random);
    const OwnedCells cells = RandomCells(random, layout, 200);
    BlockBatch batch = Encode(layout, cells);
    OwnedCells found;
    for (size_t next = 0; next < batch.blocks.size();) {
      MemoryFile file;
      Writer writer(file.Create(), layout);
      next = Must(writer.Append(batch, next, random.Pick({1, 2000, 20000})));
      const WrittenFile written = Must(writer.Finish());
      EXPECT_EQ(written.size, file.bytes.size());
      EXPECT_TRUE(found.empty() || found.back().row < written.first_row);
      EXPECT_EQ(ErrorText(file.Check()), "no error");
      found.append_range(Must(ReadAll(file)));
      EXPECT_EQ(written.last_row, found.back().row);
    }
    EXPECT_EQ(found, cells);
  });
}

TEST(HFileWriter, RefusesBlocksOutOfOrder) {
  MemoryFile file;
  Writer writer(file.Create(), SmallBlocks());
  BlockBatch batch = Encode(SmallBlocks(), EvenRows(3));
  Must(writer.Append(batch));
  EXPECT_THAT(ErrorText(writer.Append(batch)), HasSubstr("out of order"));
}

TEST(HFileWriter, TimeRangeReachesBackToZeroOnlyForMarkersThatHideOlderCells) {
  using enum CellType;
  for (const CellType type : {kPut, kDelete, kDeleteFamilyVersion, kDeleteColumn, kDeleteFamily}) {
    MemoryFile file = MemoryFile::Of(SmallBlocks(), OwnedCells{{.row = "r", .type = type}});
    const TimeRange range = *Must(file.Open()).info().time_range();
    EXPECT_EQ(range.min, type >= kDeleteColumn ? 0 : 1000);
    EXPECT_EQ(range.max, 1000);
  }
}

TEST(HFileReader, OpensInTwoReadsAndScansInLargeOnes) {
  MemoryFile small = MemoryFile::Of(SmallBlocks(), EvenRows(10));
  Must(small.Open());
  EXPECT_EQ(small.reads, 1);

  MemoryFile file = MemoryFile::Of(SmallBlocks(), EvenRows(10'000));
  const Reader reader = Must(file.Open(100 * kKiB));
  EXPECT_EQ(file.reads, 2);

  file.reads = file.bytes_read = 0;
  Must(Drain(Scanner(reader)));
  EXPECT_LE(file.reads, file.bytes.size() / (100 * kKiB) + 1);
  EXPECT_LT(file.bytes_read, file.bytes.size());
}

TEST(HFileReader, ReadsVersionTwoFromMinorThree) {
  const MemoryFile original = MemoryFile::Of(SmallBlocks(), EvenRows(50));
  MemoryFile file = original;
  file.EditTrailer([](Trailer&) {}, 2, 3);
  ExpectHolds(file, EvenRows(50));
  file = original;
  file.EditTrailer([](Trailer&) {}, 2, 1);
  EXPECT_THAT(ErrorText(file.Open()), HasSubstr("format version 2.1"));
}

TEST(HFileReader, RefusesByNameWhatItCannotRead) {
  const auto refusal = [](const std::function<void(Trailer&)>& edit) {
    MemoryFile file = MemoryFile::Of(SmallBlocks(), EvenRows(1));
    file.EditTrailer(edit);
    EXPECT_EQ(file.Open().error().code, ErrorCode::kUnsupported);
    return ErrorText(file.Open());
  };
  EXPECT_THAT(refusal([](Trailer& t) { t.set_compression(7); }), HasSubstr("LZMA"));
  EXPECT_THAT(refusal([](Trailer& t) { t.set_compression(8); }), HasSubstr("BROTLI"));
  EXPECT_THAT(refusal([](Trailer& t) { t.set_encryption_key("k"); }), HasSubstr("encrypted"));
  EXPECT_THAT(refusal([](Trailer& t) { t.set_comparator("KeyValue$MetaComparator"); }),
              HasSubstr("hbase:meta"));
}

}  // namespace
}  // namespace hbulk::hfile
