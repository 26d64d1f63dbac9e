// The input is a data block, and then a byte that chooses its format. So this also reaches what we
// never write: compressed tags and sequence ids.
#include "base/fuzzing.h"
#include "hfile/testing.h"

using namespace hbulk;
using namespace hbulk::hfile;

namespace {

enum Flag : uint8_t { kTags = 1, kCompressedTags = 2, kSequenceIds = 4, kFirstEncoding = 8 };

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  Random random(1);
  for (size_t i = 0; i < 50; ++i) {
    const size_t encoding = i % std::size(kAllEncodings);
    Layout layout = SmallBlocks(kMiB);
    layout.family.encoding = kAllEncodings[encoding];
    layout.tags = random.OneIn(2);
    const BlockBatch batch = Encode(layout, i < 5 ? EvenRows(200) : RandomCells(random, layout, 4));
    const std::string raw(
        batch.bytes.view().substr(kBlockHeaderSize, batch.blocks[0].payload_size));
    fuzzing::AddSeed(raw +
                     static_cast<char>(encoding * kFirstEncoding + (layout.tags ? kTags : 0)));
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size == 0) return 0;
  const uint8_t flags = data[size - 1];
  CellDecoder decoder({.encoding = kAllEncodings[flags / kFirstEncoding % std::size(kAllEncodings)],
                       .tags = (flags & kTags) != 0,
                       .compressed_tags = (flags & kCompressedTags) != 0,
                       .sequence_ids = (flags & kSequenceIds) != 0});
  const Buffer raw(fuzzing::Input(data, size - 1));
  decoder.Start(raw.view());
  while (!decoder.done()) {
    for (const Cell& cell : decoder.Next()) {
      const OwnedCell copy = OwnedCell::Of(cell);
      fuzzing::Require(copy.row.size() + copy.qualifier.size() <= raw.size(),
                       "no key is larger than its block");
    }
  }
  return 0;
}
