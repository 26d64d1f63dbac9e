#include "hfile/snappy.h"

#include <snappy.h>

#include "base/buffer.h"
#include "base/testing.h"

namespace hbulk::hfile {
namespace {

constexpr size_t kRoom = 200'000;

std::optional<std::string> Ours(const std::string& block) {
  Buffer out;
  const auto size = DecompressSnappy(Buffer(block).view(), {out.Extend(kRoom), kRoom});
  return size.transform([&](size_t filled) { return std::string(out.data(), filled); });
}

std::optional<std::string> Googles(const std::string& block) {
  size_t size = 0;
  std::string out;
  const bool ok = snappy::GetUncompressedLength(block.data(), block.size(), &size) &&
                  size <= kRoom && snappy::Uncompress(block.data(), block.size(), &out);
  return ok ? std::optional(out) : std::nullopt;
}

TEST(Snappy, AgreesWithGooglesOnWholeAndDamagedBlocks) {
  ForEachSeed(300, [](Random& random) {
    std::string text;
    for (size_t parts = random.Between(0, 30); parts > 0; --parts) {
      text += random.Bytes(random.Pick({1, 5, 33, 61, 300}), random.Pick({"", "a", "ab"}));
      text += text.substr(random.Between(0, text.size()), random.Between(0, 80));
    }
    std::string block;
    snappy::Compress(text.data(), text.size(), &block);
    EXPECT_EQ(Ours(block), text);
    for (int i = 0; i < 20; ++i) {
      std::string damaged = block;
      damaged[random.Between(0, block.size() - 1)] = static_cast<char>(random.Bits());
      if (random.OneIn(4)) damaged.resize(random.Between(0, block.size() + 2));
      EXPECT_EQ(Ours(damaged), Googles(damaged));
    }
  });
}

TEST(Snappy, ReadsTheLongFormsThatGooglesNeverWrites) {
  using namespace std::string_literals;
  EXPECT_EQ(Ours("\x05\xFC\x01\0\0\0xy\x0B\x02\0\0\0"s), "xyxyx");
}

}  // namespace
}  // namespace hbulk::hfile
