#include "hfile/decompressor.h"

#include <bzlib.h>
#include <libdeflate.h>
#include <lz4.h>
#include <zstd.h>

#include <memory>
#include <new>
#include <span>

#include "base/byte_reader.h"
#include "hfile/lzo.h"
#include "hfile/snappy.h"

namespace hbulk::hfile {
namespace {

// The most bytes that one stored byte can stand for. Zero for codecs that we lack.
size_t MaxExpansion(Compression compression) {
  switch (compression) {
    case Compression::kNone:
      return 1;
    case Compression::kSnappy:
      return 22;
    case Compression::kLz4:
    case Compression::kLzo:
      return 255;
    case Compression::kGz:
      return 1032;
    case Compression::kZstd:
      return 32768;
    case Compression::kBzip2:
      return 2 * kMiB;
    default:
      return 0;
  }
}

// One for each thread, as a scan may have a Decompressor for each of thousands of files.
template <auto Make, auto Free>
auto* CodecState() {
  thread_local const std::unique_ptr<std::remove_pointer_t<decltype(Make())>, decltype(Free)> state(
      Make(), Free);
  if (!state) throw std::bad_alloc();
  return state.get();
}

// Returns how much of `out`, which is padded too, it filled.
std::optional<size_t> Chunk(Compression compression, PaddedView chunk, std::span<char> out) {
  if (compression == Compression::kSnappy) return DecompressSnappy(chunk, out);
  if (compression == Compression::kLzo) return DecompressLzo(chunk, out);
  size_t size = 0;
  bool ok = false;
  if (compression == Compression::kLz4) {
    const int count = LZ4_decompress_safe(chunk.data(), out.data(), static_cast<int>(chunk.size()),
                                          static_cast<int>(out.size()));
    size = count;
    ok = count >= 0;
  } else if (compression == Compression::kZstd) {
    size = ZSTD_decompressDCtx(CodecState<ZSTD_createDCtx, ZSTD_freeDCtx>(), out.data(), out.size(),
                               chunk.data(), chunk.size());
    ok = ZSTD_isError(size) == 0;
  } else if (compression == Compression::kBzip2) {
    auto count = static_cast<unsigned>(out.size());
    ok = BZ2_bzBuffToBuffDecompress(out.data(), &count, const_cast<char*>(chunk.data()),
                                    static_cast<unsigned>(chunk.size()), /*small=*/0,
                                    /*verbosity=*/0) == BZ_OK;
    size = count;
  } else {
    ok = libdeflate_gzip_decompress(
             CodecState<libdeflate_alloc_decompressor, libdeflate_free_decompressor>(),
             chunk.data(), chunk.size(), out.data(), out.size(), &size) == LIBDEFLATE_SUCCESS;
  }
  return ok ? std::optional(size) : std::nullopt;
}

// Groups of: u32 raw size, then chunks of u32 size | bytes until that much has come out.
// Hadoop may end with an empty group.
bool BlockStream(Compression compression, PaddedView stored, std::span<char> out) {
  ByteReader in(stored);
  while (!in.rest().empty()) {
    size_t left = in.Big<uint32_t>();
    if (left > out.size()) return false;
    while (left > 0) {
      const std::string_view chunk = in.Bytes(in.Big<uint32_t>());
      const std::optional<size_t> size =
          Chunk(compression, {chunk.data(), chunk.size()}, out.first(left));
      if (!in.ok() || !size) return false;
      out = out.subspan(*size);
      left -= *size;
    }
  }
  return in.ok() && out.empty();
}

}  // namespace

bool CanDecompress(Compression compression) { return MaxExpansion(compression) != 0; }

ZstdLayout SniffZstdLayout(std::string_view stored) {
  return stored.starts_with("\x28\xB5\x2F\xFD") ? ZstdLayout::kBareFrames
                                                : ZstdLayout::kBlockStream;
}

std::optional<PaddedView> Decompressor::Decompress(Compression compression, PaddedView stored,
                                                   size_t raw_size) {
  if (compression == Compression::kNone) {
    return stored.size() == raw_size ? std::optional(stored) : std::nullopt;
  }
  if (raw_size > stored.size() * MaxExpansion(compression)) return std::nullopt;
  raw_.Clear();
  const std::span out(raw_.Extend(raw_size), raw_size);
  const bool bare =
      compression == Compression::kGz || compression == Compression::kBzip2 ||
      (compression == Compression::kZstd && SniffZstdLayout(stored) == ZstdLayout::kBareFrames);
  const bool ok =
      bare ? Chunk(compression, stored, out) == raw_size : BlockStream(compression, stored, out);
  return ok ? std::optional(raw_.view()) : std::nullopt;
}

}  // namespace hbulk::hfile
