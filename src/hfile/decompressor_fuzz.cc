// The input is: u8 codec | u16 size once decompressed | stored bytes. Those also go to our own
// Snappy and LZO without Hadoop's framing.
#include <snappy.h>

#include "base/fuzzing.h"
#include "hfile/compressor.h"
#include "hfile/lzo.h"
#include "hfile/snappy.h"
#include "hfile/testing.h"

using namespace hbulk;
using namespace hbulk::hfile;

namespace {

void AddSeed(Compression codec, size_t raw_size, std::string_view stored) {
  Buffer seed;
  seed.AppendBig(static_cast<uint8_t>(codec));
  seed.AppendBig(static_cast<uint16_t>(raw_size));
  seed.Append(stored);
  fuzzing::AddSeed(seed.view());
}

void CompareSnappies(PaddedView stored, size_t room) {
  std::vector<char> ours(room + kPadding);
  const std::optional<size_t> size = DecompressSnappy(stored, {ours.data(), room});
  size_t their_size = 0;
  std::string theirs;
  const bool valid = snappy::GetUncompressedLength(stored.data(), stored.size(), &their_size) &&
                     their_size <= room &&
                     snappy::Uncompress(stored.data(), stored.size(), &theirs);
  fuzzing::Require(!valid || size, "we take what libsnappy takes");
  fuzzing::Require(!valid || theirs == std::string_view(ours.data(), *size), "both give the same");
  fuzzing::Require(size.value_or(0) <= room, "the result fits");
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  using enum Compression;
  using namespace std::string_view_literals;
  Random random(1);
  for (const size_t size : {1, 70, 300, 3000}) {
    const std::string raw = random.Bytes(size, "aaaaaaab");
    for (const Compression codec : {kGz, kSnappy, kLz4, kZstd}) {
      Buffer stored;
      Compressor::Make({.family = {.compression = codec}})->Compress(raw, stored);
      AddSeed(codec, size, stored.view());
    }
    std::string bare;
    snappy::Compress(raw.data(), raw.size(), &bare);
    AddSeed(kSnappy, size, bare);
  }
  AddSeed(kLzo, 11, "\0\0\0\x0B\0\0\0\x0C\x01wxyz\x86\0!?\x11\0\0"sv);
  AddSeed(kLzo, UINT16_MAX, "\x12x\x20\0\0\0\0\0\0\0\0\0\x02\0\0\x11\0\0"sv);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ByteReader in(fuzzing::Input(data, size));
  const auto codec = static_cast<Compression>(in.Big<uint8_t>());
  const size_t raw_size = in.Big<uint16_t>();
  const Buffer stored(in.rest());
  if (CanDecompress(codec)) Decompressor().Decompress(codec, stored.view(), raw_size);
  CompareSnappies(stored.view(), raw_size);
  std::vector<char> out(raw_size);
  fuzzing::Require(DecompressLzo(in.rest(), out).value_or(0) <= raw_size, "the result fits");
  return 0;
}
