// Numbers as bytes, as HBase's Bytes.toBytes writes them, and bytes as hexadecimal digits.
#include "expr/encodings.h"

#include <array>
#include <bit>
#include <utility>

#include "expr/characters.h"
#include "expr/lanes.h"
#include "expr/overload.h"

namespace hbulk::expr {
namespace {

using enum Type;

template <typename T>
constexpr NoValue kWrongSize = {sizeof(T) == 1   ? "{0} is not the 1 byte of a boolean"
                                : sizeof(T) == 2 ? "{0} is not the 2 bytes of a number"
                                : sizeof(T) == 4 ? "{0} is not the 4 bytes of a number"
                                                 : "{0} is not the 8 bytes of a number"};

template <typename T>
Maybe<int64_t> DecodeInteger(PaddedView bytes) {
  if (bytes.size() != sizeof(T)) return kWrongSize<T>;
  return LoadBig<T>(bytes.data());
}

template <typename T, typename Bits>
Maybe<double> DecodeReal(PaddedView bytes) {
  if (bytes.size() != sizeof(T)) return kWrongSize<T>;
  return std::bit_cast<T>(LoadBig<Bits>(bytes.data()));
}

Maybe<int64_t> DecodeBoolean(PaddedView bytes) {
  if (bytes.size() != 1) return kWrongSize<char>;
  return int64_t{bytes[0] != 0};
}

template <typename T>
Maybe<PaddedView> EncodeInteger(Arena& arena, int64_t number) {
  if (!std::in_range<T>(number)) {
    return NoValue{sizeof(T) == 2 ? "{0} overflows int16" : "{0} overflows int32"};
  }
  char* out = arena.Allocate(sizeof(T));
  if (out == nullptr) return kTooLarge;
  StoreBig(out, static_cast<T>(number));
  return PaddedView(out, sizeof(T));
}

Maybe<PaddedView> HexOfBytes(Arena& arena, PaddedView bytes) {
  char* out = arena.Allocate(2 * bytes.size());
  if (out == nullptr) return kTooLarge;
  StoreHex(out, bytes, true);
  return PaddedView(out, 2 * bytes.size());
}

Maybe<PaddedView> HexOfNumber(Arena& arena, int64_t number) {
  std::array<char, sizeof(number) + kPadding> bytes{};
  StoreBig(bytes.data(), number);
  Maybe<PaddedView> digits = HexOfBytes(arena, {bytes.data(), sizeof(number)});
  if (digits.has_value) digits.value.remove_prefix(std::countl_zero<uint64_t>(number | 1) / 4);
  return digits;
}

Maybe<PaddedView> Unhex(Arena& arena, PaddedView digits) {
  const size_t size = (digits.size() + 1) / 2;
  char* out = arena.Allocate(size);
  if (out == nullptr) return kTooLarge;
  if (!StoreUnhexed(out, digits)) return NoValue();
  return PaddedView(out, size);
}

}  // namespace

Decoder DecoderOf(Stored stored) {
  constexpr auto kDecoders = std::to_array<Decoder>({
      {kString},
      {kBinary},
      {kInt, Map<DecodeInteger<int16_t>>},
      {kInt, Map<DecodeInteger<int32_t>>},
      {kBigint, Map<DecodeInteger<int64_t>>},
      {kDouble, Map<DecodeReal<float, uint32_t>>},
      {kDouble, Map<DecodeReal<double, uint64_t>>},
      {kBoolean, Map<DecodeBoolean>},
  });
  return kDecoders.at(std::to_underlying(stored));
}

std::vector<Overload> EncodingOverloads() {
  return {
      {"int16", {kBigint}, kBinary, Map<EncodeInteger<int16_t>>},
      {"int32", {kBigint}, kBinary, Map<EncodeInteger<int32_t>>},
      {"int64", {kBigint}, kBinary, Map<EncodeInteger<int64_t>>},
      {"from_int16", {kBinary}, kInt, Map<DecodeInteger<int16_t>>},
      {"from_int32", {kBinary}, kInt, Map<DecodeInteger<int32_t>>},
      {"from_int64", {kBinary}, kBigint, Map<DecodeInteger<int64_t>>},
      {"hex", {kBigint}, kString, Map<HexOfNumber>},
      {"hex", {kBinary}, kString, Map<HexOfBytes>},
      {"hex", {kString}, kString, Map<HexOfBytes>},
      {"unhex", {kString}, kBinary, Map<Unhex>},
  };
}

}  // namespace hbulk::expr
