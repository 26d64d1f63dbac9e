#pragma once

#include "base/fuzzing.h"
#include "hfile/testing.h"

namespace hbulk::hfile {

// Small files of every layout. Their checksums are turned off, so that changes reach the decoders,
// and they have the short trailer of version 2, so that few are wasted on its padding.
inline void AddHFileSeeds() {
  const auto add = [](const Layout& layout, const OwnedCells& cells) {
    constexpr size_t kChecksumTypeOffset = 24;
    MemoryFile file = MemoryFile::Of(layout, cells);
    for (const BlockHandle& block : file.Blocks())
      file.bytes[block.offset + kChecksumTypeOffset] = 0;
    file.EditTrailer([](Trailer&) {}, /*major=*/2);
    Must(file.Check());
    fuzzing::AddSeed(file.bytes);
  };
  Random random(1);
  for (int i = 0; i < 100; ++i) {
    Layout layout = RandomLayout(random);
    layout.family.name = "cf";
    if (random.OneIn(2)) layout.family.compression = Compression::kNone;
    add(layout, RandomCells(random, layout, random.Between(1, 8)));
  }
  Layout deep = SmallBlocks();  // Long keys make an index of two levels.
  deep.family.compression = Compression::kLz4;
  add(deep, LongRows(17));
}

}  // namespace hbulk::hfile
