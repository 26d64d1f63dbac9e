// OpenSSL's EVP interface takes longer to set up than a key takes to hash.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>
#include <openssl/sha.h>
#include <unicode/unistr.h>
#include <xxhash.h>

#include <array>
#include <bit>
#include <cmath>

#include "base/checksum.h"
#include "base/salt.h"
#include "expr/characters.h"
#include "expr/lanes.h"
#include "expr/overload.h"

namespace hbulk::expr {
namespace {

template <size_t kSize, typename Context>
Maybe<PaddedView> HexDigest(Arena& arena, PaddedView message, int (*start)(Context*),
                            int (*update)(Context*, const void*, size_t),
                            int (*finish)(unsigned char*, Context*)) {
  char* out = arena.Allocate(2 * kSize);
  if (out == nullptr) return kTooLarge;
  std::array<char, kSize + kPadding> digest{};
  Context context;
  start(&context);
  update(&context, message.data(), message.size());
  finish(reinterpret_cast<unsigned char*>(digest.data()), &context);
  StoreHex(out, {digest.data(), kSize}, false);
  return PaddedView(out, 2 * kSize);
}

Maybe<PaddedView> Sha1(Arena& arena, PaddedView message) {
  return HexDigest<SHA_DIGEST_LENGTH>(arena, message, SHA1_Init, SHA1_Update, SHA1_Final);
}

Maybe<PaddedView> Sha2(Arena& arena, PaddedView message, int64_t bits) {
  switch (bits) {
    case 224:
      return HexDigest<224 / 8>(arena, message, SHA224_Init, SHA224_Update, SHA224_Final);
    case 0:
    case 256:
      return HexDigest<256 / 8>(arena, message, SHA256_Init, SHA256_Update, SHA256_Final);
    case 384:
      return HexDigest<384 / 8>(arena, message, SHA384_Init, SHA384_Update, SHA384_Final);
    case 512:
      return HexDigest<512 / 8>(arena, message, SHA512_Init, SHA512_Update, SHA512_Final);
    default:
      return NoValue();
  }
}

// Gathers short messages into groups, and leaves long ones to OpenSSL.
void Md5(const Call& call) {
  constexpr size_t kLongestInLanes = 256;
  constexpr size_t kHexSize = 2 * kMd5Size;
  std::array<PaddedView, kMd5Group> messages;
  std::array<size_t, kMd5Group> rows{};
  alignas(kPadding) std::array<char, kMd5Group * kMd5Size + kPadding> digests{};

  call.MergeStates(Order::kLeftFirst);
  for (size_t row = 0; row < call.rows();) {
    size_t count = 0;
    for (; row < call.rows() && count < kMd5Group; ++row) {
      if (call.out.states[row] != State::kValue) continue;
      const PaddedView message = call.arguments[0]->bytes[row];
      if (message.size() > kLongestInLanes) {
        call.Put(row, HexDigest<kMd5Size>(call.arena, message, MD5_Init, MD5_Update, MD5_Final));
      } else {
        messages[count] = message;
        rows[count++] = row;
      }
    }
    char* out = call.arena.Allocate(count * kHexSize);
    if (out == nullptr) {
      for (size_t i = 0; i < count; ++i) call.Fail(rows[i], kTooLarge.format);
      continue;
    }
    Md5Group(std::span(messages).first(count), digests.data());
    StoreHex(out, {digests.data(), count * kMd5Size}, false);
    for (size_t i = 0; i < count; ++i) call.out.bytes[rows[i]] = {out + i * kHexSize, kHexSize};
  }
}

int64_t Crc32(PaddedView bytes) { return Checksum(ChecksumType::kCrc32, bytes); }

int32_t JavaHash(uint32_t hash, auto units) {
  for (const auto unit : units) {
    hash = 31 * hash + (sizeof(unit) == 1 ? int{static_cast<int8_t>(unit)} : int{unit});
  }
  return static_cast<int32_t>(hash);
}

// String.hashCode, which is over UTF-16. Java reads what is not UTF-8 as U+FFFD.
int64_t JavaHashOfString(PaddedView text) {
  if (AllAscii(text)) return JavaHash(0, text);
  const icu::UnicodeString units = icu::UnicodeString::fromUTF8(std::string_view(text));
  return JavaHash(0, std::u16string_view(units));
}

// HBase's Bytes.hashCode.
int64_t JavaHashOfBytes(PaddedView bytes) { return JavaHash(1, bytes); }

Maybe<PaddedView> Salt(Arena& arena, PaddedView bytes, int64_t buckets) {
  if (buckets < 1 || std::cmp_greater(buckets, kMaxSaltBuckets)) {
    return NoValue{"salt takes 1 to 256 buckets, not {1}"};
  }
  char* out = arena.Allocate(1);
  if (out == nullptr) return kTooLarge;
  *out = static_cast<char>(SaltByte(bytes, buckets));
  return PaddedView(out, 1);
}

uint64_t XxHashOf(const Register& argument, size_t row, uint64_t seed) {
  if (IsBytes(argument.type)) {
    return XXH64(argument.bytes[row].data(), argument.bytes[row].size(), seed);
  }
  if (argument.type == Type::kDouble) {
    // Numbers that are equal hash alike: both zeros, and every NaN.
    const double number = argument.doubles[row];
    const double usual = std::isnan(number) ? std::nan("") : number == 0 ? 0.0 : number;
    return XXH64(&usual, sizeof(usual), seed);
  }
  const size_t size = argument.type == Type::kBigint ? sizeof(int64_t) : sizeof(int32_t);
  return XXH64(&argument.integers[row], size, seed);
}

}  // namespace

// Each argument's hash seeds the next, and a NULL is passed over.
void XxHash64(const Call& call) {
  constexpr int64_t kSeed = 42;
  call.MergeStates(Order::kFailuresFirst);
  std::ranges::replace(call.out.states, State::kNull, State::kValue);
  std::ranges::fill(call.out.integers, kSeed);
  for (const Register* argument : call.arguments) {
    for (size_t row = 0; row < call.rows(); ++row) {
      int64_t& hash = call.out.integers[row];
      if (argument->states[row] == State::kValue) hash = XxHashOf(*argument, row, hash);
    }
  }
}

std::vector<Overload> HashOverloads() {
  using enum Type;
  return {
      {"md5", {kBinary}, kString, Md5},
      {"sha1", {kBinary}, kString, Map<Sha1>},
      {"sha", {kBinary}, kString, Map<Sha1>},
      {"sha2", {kBinary, kInt}, kString, Map<Sha2>},
      {"crc32", {kBinary}, kBigint, Map<Crc32>},
      {"java_hash", {kBinary}, kInt, Map<JavaHashOfBytes>},
      {"java_hash", {kString}, kInt, Map<JavaHashOfString>},
      {"salt", {kBinary, kInt}, kBinary, Map<Salt>, false, 1, kMaxSaltBuckets},
  };
}

}  // namespace hbulk::expr
