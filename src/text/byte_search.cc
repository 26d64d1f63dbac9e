#include "text/byte_search.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/byte_search.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace hbulk::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kStep = 64;

// One bit for each byte at `at`, and before `end`, that equals any of `wanted`.
template <typename... Bytes>
HWY_INLINE uint64_t Matches(const char* at, const char* end, Bytes... wanted) {
  const hn::CappedTag<uint8_t, kStep> tag;
  uint64_t bits = 0;
  for (size_t i = 0; i < kStep; i += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(at) + i);
    auto found = hn::MaskFalse(tag);
    ((found = hn::Or(found, hn::Eq(bytes, hn::Set(tag, static_cast<uint8_t>(wanted))))), ...);
    uint64_t lane_bits = 0;
    hn::StoreMaskBits(tag, found, reinterpret_cast<uint8_t*>(&lane_bits));
    bits |= lane_bits << i;
  }
  const size_t left = end - at;
  return left >= kStep ? bits : bits & ((uint64_t{1} << left) - 1);
}

size_t FindMarksKernel(PaddedView text, std::array<char, 3> bytes, uint32_t base,
                       uint32_t* positions) {
  constexpr int kUnrolled = 8;
  uint32_t* out = positions;
  for (const char* at = text.begin(); at < text.end(); at += kStep, base += kStep) {
    uint64_t bits = Matches(at, text.end(), '\n', '\r', bytes[0], bytes[1], bytes[2]);
    uint32_t* const end = out + std::popcount(bits);
    // Storing a few too many is cheaper than mispredicting how many there are.
    do {
      for (int i = 0; i < kUnrolled; ++i) {
        *out++ = base + std::countr_zero(bits);
        bits &= bits - 1;
      }
    } while (bits != 0);
    out = end;
  }
  return out - positions;
}

size_t CountLineEndsKernel(PaddedView text) {
  size_t count = 0;
  uint64_t after_cr = 0;
  for (const char* at = text.begin(); at < text.end(); at += kStep) {
    const uint64_t cr = Matches(at, text.end(), '\r');
    count += std::popcount(cr | (Matches(at, text.end(), '\n') & ~(cr << 1 | after_cr)));
    after_cr = cr >> (kStep - 1);
  }
  return count;
}

}  // namespace
}  // namespace hbulk::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace hbulk {

HWY_EXPORT(FindMarksKernel);
HWY_EXPORT(CountLineEndsKernel);

size_t FindMarks(PaddedView text, std::array<char, 3> bytes, uint32_t base, uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(FindMarksKernel)(text, bytes, base, positions);
}

size_t CountLineEnds(PaddedView text) { return HWY_DYNAMIC_DISPATCH(CountLineEndsKernel)(text); }

}  // namespace hbulk
#endif
