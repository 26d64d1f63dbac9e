#include "expr/lanes.h"

#include <algorithm>
#include <array>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "expr/lanes.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hbulk::expr::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Each step of MD5 waits for the one before, so two vectors of messages are hashed side by side.
using Tag = hn::CappedTag<uint32_t, kMd5Group / 2>;
using Vector = hn::Vec<Tag>;

constexpr size_t kBlockSize = 64;
constexpr size_t kBlockWords = kBlockSize / sizeof(uint32_t);

// One word of each message.
using Words = std::array<uint32_t, kMd5Group>;
using Block = std::array<Words, kBlockWords>;

// The constants of RFC 1321.
constexpr std::array<uint32_t, 4> kStart = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};
constexpr int kRotations[4][4] = {
    {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
constexpr std::array<uint32_t, 64> kSines = {
    0xD76AA478, 0xE8C7B756, 0x242070DB, 0xC1BDCEEE, 0xF57C0FAF, 0x4787C62A, 0xA8304613, 0xFD469501,
    0x698098D8, 0x8B44F7AF, 0xFFFF5BB1, 0x895CD7BE, 0x6B901122, 0xFD987193, 0xA679438E, 0x49B40821,
    0xF61E2562, 0xC040B340, 0x265E5A51, 0xE9B6C7AA, 0xD62F105D, 0x02441453, 0xD8A1E681, 0xE7D3FBC8,
    0x21E1CDE6, 0xC33707D6, 0xF4D50D87, 0x455A14ED, 0xA9E3E905, 0xFCEFA3F8, 0x676F02D9, 0x8D2A4C8A,
    0xFFFA3942, 0x8771F681, 0x6D9D6122, 0xFDE5380C, 0xA4BEEA44, 0x4BDECFA9, 0xF6BB4B60, 0xBEBFBC70,
    0x289B7EC6, 0xEAA127FA, 0xD4EF3085, 0x04881D05, 0xD9D4D039, 0xE6DB99E5, 0x1FA27CF8, 0xC4AC5665,
    0xF4292244, 0x432AFF97, 0xAB9423A7, 0xFC93A039, 0x655B59C3, 0x8F0CCC92, 0xFFEFF47D, 0x85845DD1,
    0x6FA87E4F, 0xFE2CE6E0, 0xA3014314, 0x4E0811A1, 0xF7537E82, 0xBD3AF235, 0x2AD7D2BB, 0xEB86D391};

template <size_t kStep>
HWY_INLINE void Step(Vector& a, Vector b, Vector c, Vector d, const Block& block, size_t lane) {
  constexpr size_t kRound = kStep / 16;
  constexpr size_t kWord = std::array{kStep, 5 * kStep + 1, 3 * kStep + 5, 7 * kStep}[kRound] % 16;
  const Vector mixed = kRound == 0   ? hn::BitwiseIfThenElse(b, c, d)
                       : kRound == 1 ? hn::BitwiseIfThenElse(d, b, c)
                       : kRound == 2 ? hn::Xor3(b, c, d)
                                     : hn::Xor(c, hn::Or(b, hn::Not(d)));
  const Vector word = hn::Add(hn::Load(Tag(), &block[kWord][lane]), hn::Set(Tag(), kSines[kStep]));
  a = hn::Add(b, hn::RotateLeft<kRotations[kRound][kStep % 4]>(hn::Add(hn::Add(a, word), mixed)));
}

// Mixes a block into the states of two vectors of lanes, but for those whose message has ended.
template <size_t... kFour>
HWY_INLINE void Mix(std::array<Words, 4>& state, const Block& block, const Words& active,
                    size_t lane, std::index_sequence<kFour...> /*steps*/) {
  const size_t next = lane + hn::Lanes(Tag());
  Vector a = hn::Load(Tag(), &state[0][lane]), e = hn::Load(Tag(), &state[0][next]);
  Vector b = hn::Load(Tag(), &state[1][lane]), f = hn::Load(Tag(), &state[1][next]);
  Vector c = hn::Load(Tag(), &state[2][lane]), g = hn::Load(Tag(), &state[2][next]);
  Vector d = hn::Load(Tag(), &state[3][lane]), h = hn::Load(Tag(), &state[3][next]);
  ((Step<4 * kFour>(a, b, c, d, block, lane), Step<4 * kFour>(e, f, g, h, block, next),
    Step<4 * kFour + 1>(d, a, b, c, block, lane), Step<4 * kFour + 1>(h, e, f, g, block, next),
    Step<4 * kFour + 2>(c, d, a, b, block, lane), Step<4 * kFour + 2>(g, h, e, f, block, next),
    Step<4 * kFour + 3>(b, c, d, a, block, lane), Step<4 * kFour + 3>(f, g, h, e, block, next)),
   ...);
  const auto add = [&](Words& words, size_t at, Vector change) HWY_ATTR {
    const Vector kept = hn::And(change, hn::Load(Tag(), &active[at]));
    hn::Store(hn::Add(hn::Load(Tag(), &words[at]), kept), Tag(), &words[at]);
  };
  add(state[0], lane, a), add(state[1], lane, b), add(state[2], lane, c), add(state[3], lane, d);
  add(state[0], next, e), add(state[1], next, f), add(state[2], next, g), add(state[3], next, h);
}

// A message goes on with 0x80, zeros, and its size in bits as the last eight bytes of a block.
size_t PaddedSize(PaddedView message) {
  return ((message.size() + 8) / kBlockSize + 1) * kBlockSize;
}

// Writes the words of a padded message that start at `offset` into its lane of a zeroed block.
HWY_INLINE void Spread(PaddedView message, size_t offset, Block& block, size_t lane) {
  if (offset <= message.size()) {
    const PaddedView part = message.Skip(offset).First(kBlockSize);
    const size_t whole = part.size() / 4;
    for (size_t i = 0; i < whole; ++i) block[i][lane] = LoadLittle<uint32_t>(part.data() + 4 * i);
    if (whole < kBlockWords) {
      const uint32_t end = uint32_t{1} << 8 * (part.size() % 4);
      block[whole][lane] = (LoadLittle<uint32_t>(part.data() + 4 * whole) & (end - 1)) | end << 7;
    }
  }
  if (offset + kBlockSize == PaddedSize(message)) {
    block[14][lane] = static_cast<uint32_t>(message.size() << 3);
    block[15][lane] = static_cast<uint32_t>(message.size() >> 29);
  }
}

void Md5GroupKernel(std::span<const PaddedView> messages, char* digests) {
  const size_t lanes = hn::Lanes(Tag());
  alignas(64) std::array<Words, 4> state;
  for (size_t i = 0; i < state.size(); ++i) state[i].fill(kStart[i]);

  for (size_t offset = 0, longest = 1; offset < longest; offset += kBlockSize) {
    alignas(64) Block block{};
    alignas(64) Words active{};
    for (size_t lane = 0; lane < messages.size(); ++lane) {
      const size_t size = PaddedSize(messages[lane]);
      longest = std::max(longest, size);
      active[lane] = offset < size ? ~uint32_t{0} : 0;
      Spread(messages[lane], offset, block, lane);
    }
    for (size_t lane = 0; lane < messages.size(); lane += 2 * lanes) {
      Mix(state, block, active, lane, std::make_index_sequence<kSines.size() / 4>());
    }
  }
  for (size_t lane = 0; lane < messages.size(); lane += lanes) {
    hn::StoreInterleaved4(hn::Load(Tag(), &state[0][lane]), hn::Load(Tag(), &state[1][lane]),
                          hn::Load(Tag(), &state[2][lane]), hn::Load(Tag(), &state[3][lane]), Tag(),
                          reinterpret_cast<uint32_t*>(digests + lane * kMd5Size));
  }
}

void StoreHexKernel(char* out, PaddedView bytes, bool upper_case) {
  const hn::CappedTag<uint8_t, kPadding / 2> tag;
  const auto past_nine = hn::Set(tag, upper_case ? 'A' - 10 : 'a' - 10);
  const auto digits = [&](auto values) HWY_ATTR {
    const auto is_letter = hn::Gt(values, hn::Set(tag, 9));
    return hn::Add(values, hn::IfThenElse(is_letter, past_nine, hn::Set(tag, '0')));
  };
  for (size_t at = 0; at < bytes.size(); at += hn::Lanes(tag)) {
    const auto some = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(bytes.data() + at));
    hn::StoreInterleaved2(digits(hn::ShiftRight<4>(some)), digits(hn::And(some, hn::Set(tag, 15))),
                          tag, reinterpret_cast<uint8_t*>(out + 2 * at));
  }
}

}  // namespace
}  // namespace hbulk::expr::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hbulk::expr {

HWY_EXPORT(Md5GroupKernel);
HWY_EXPORT(StoreHexKernel);

void Md5Group(std::span<const PaddedView> messages, char* digests) {
  HWY_DYNAMIC_DISPATCH(Md5GroupKernel)(messages, digests);
}

void StoreHex(char* out, PaddedView bytes, bool upper_case) {
  HWY_DYNAMIC_DISPATCH(StoreHexKernel)(out, bytes, upper_case);
}

}  // namespace hbulk::expr
#endif
