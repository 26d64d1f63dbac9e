#include "expr/lanes.h"

#include <fmt/ranges.h>
#include <hwy/targets.h>
#include <openssl/evp.h>

#include <array>

#include "base/buffer.h"
#include "base/testing.h"

namespace hbulk::expr {
namespace {

template <typename Property>
void ForEachInstructionSet(Property property) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    ForEachSeed(100, property);
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(Lanes, Md5AgreesWithOpenSsl) {
  ForEachInstructionSet([](Random& random) {
    std::vector<Buffer> kept(random.Between(0, kMd5Group));
    std::vector<PaddedView> messages;
    for (Buffer& message : kept) {
      message.Append(random.Bytes(300));
      messages.push_back(message.view().First(random.Between(0, random.Pick({70, 300}))));
    }
    alignas(kPadding) std::array<char, kMd5Group * kMd5Size> digests{};
    Md5Group(messages, digests.data());
    for (size_t i = 0; i < messages.size(); ++i) {
      std::string expected(kMd5Size, '\0');
      EVP_Digest(messages[i].data(), messages[i].size(),
                 reinterpret_cast<unsigned char*>(expected.data()), nullptr, EVP_md5(), nullptr);
      EXPECT_EQ(std::string_view(&digests[i * kMd5Size], kMd5Size), expected) << messages[i].size();
    }
  });
}

TEST(Lanes, HexAgreesWithFormat) {
  ForEachInstructionSet([](Random& random) {
    const std::string text = random.Bytes(random.Between(0, 100));
    const std::vector<uint8_t> bytes(text.begin(), text.end());
    std::string out(2 * bytes.size() + kPadding, '\0');
    StoreHex(out.data(), Buffer(text).view(), true);
    EXPECT_EQ(out.substr(0, 2 * bytes.size()), fmt::format("{:02X}", fmt::join(bytes, "")));
  });
}

}  // namespace
}  // namespace hbulk::expr
