#include "hfile/lzo.h"

#include "base/testing.h"

namespace hbulk::hfile {
namespace {

using namespace std::string_literals;

std::string End() { return "\x11\0\0"s; }

std::optional<std::string> Inflate(const std::string& stream, size_t room = 50'000) {
  std::vector<char> out(room);
  return DecompressLzo(stream, out).transform([&](size_t size) {
    return std::string(&out[0], size);
  });
}

TEST(Lzo, CopiesFromNearBy) {
  EXPECT_EQ(Inflate(End()), "");
  EXPECT_EQ(Inflate("\x13xy" + End()), "xy");
  EXPECT_EQ(Inflate("\x13xy\x05\0z"s + End()), "xyxyz");
  EXPECT_EQ(Inflate("\x01wxyz\x86\0!?"s + End()), "wxyzyzyzy!?");
  EXPECT_EQ(Inflate("\x12x\x20\0\x02\0\0"s + End()), std::string(1 + 2 + 31 + 255 + 2, 'x'));
}

TEST(Lzo, CopiesFromFarAway) {
  const std::string text = Random(1).Bytes(3 + 15 + 150 * 255 + 1);
  const std::string literals = std::string(151, '\0') + '\1' + text;
  const auto back = [&](size_t distance) { return text + text.substr(text.size() - distance, 3); };
  EXPECT_EQ(Inflate(literals + "\x04\x01" + End()), back(2049 + 1 + 4));
  EXPECT_EQ(Inflate(literals + "\x11\x04\x01" + End()), back(16384 + 65));
  EXPECT_EQ(Inflate(literals + "\x19\0\0"s + End()), back(32768));
}

TEST(Lzo, RefusesWhatLeavesEitherBuffer) {
  EXPECT_EQ(Inflate("\x13xy"), std::nullopt);
  EXPECT_EQ(Inflate("\x13xy" + End() + "more"), std::nullopt);
  EXPECT_EQ(Inflate("\x13xy" + End(), 1), std::nullopt);
  EXPECT_EQ(Inflate("\x13xy\x08\0"s + End()), std::nullopt);
  ForEachSeed(2000, [](Random& random) {
    Inflate(random.Bytes(random.Between(0, 40), "\0\0\1\4\x11\x13\x21\x40\xFF"s), 64);
  });
}

}  // namespace
}  // namespace hbulk::hfile
