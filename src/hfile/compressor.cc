#include "hfile/compressor.h"

#include <libdeflate.h>
#include <lz4.h>
#include <snappy.h>
#include <zstd.h>

#include <new>

#include "hfile/block.h"

namespace hbulk::hfile {
namespace {

// With room for the worst case, these libraries can fail only for lack of memory.

class Uncompressed final : public Compressor {
 public:
  void Compress(std::string_view raw, Buffer& out) override { out.Append(raw); }
};

class Gzip final : public Compressor {
 public:
  void Compress(std::string_view raw, Buffer& out) override {
    if (!state_) throw std::bad_alloc();
    const size_t room = libdeflate_gzip_compress_bound(state_.get(), raw.size());
    char* start = out.Room(room);
    out.Commit(start + libdeflate_gzip_compress(state_.get(), raw.data(), raw.size(), start, room));
  }

 private:
  static constexpr int kLevel = 6;  // Hadoop's.
  std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> state_{
      libdeflate_alloc_compressor(kLevel), &libdeflate_free_compressor};
};

class Snappy final : public Compressor {
 public:
  void Compress(std::string_view raw, Buffer& out) override {
    char* start = out.Room(snappy::MaxCompressedLength(raw.size()));
    size_t size = 0;
    snappy::RawCompress(raw.data(), raw.size(), start, &size);
    out.Commit(start + size);
  }
};

class Lz4 final : public Compressor {
 public:
  void Compress(std::string_view raw, Buffer& out) override {
    const int raw_size = static_cast<int>(raw.size());
    const int room = LZ4_compressBound(raw_size);
    char* start = out.Room(room);
    out.Commit(start + LZ4_compress_default(raw.data(), start, raw_size, room));
  }
};

class Zstd final : public Compressor {
 public:
  void Compress(std::string_view raw, Buffer& out) override {
    if (!state_) throw std::bad_alloc();
    const size_t room = ZSTD_compressBound(raw.size());
    char* start = out.Room(room);
    const size_t size =
        ZSTD_compressCCtx(state_.get(), start, room, raw.data(), raw.size(), kLevel);
    if (ZSTD_isError(size) != 0) throw std::bad_alloc();
    out.Commit(start + size);
  }

 private:
  static constexpr int kLevel = 3;  // Hadoop's and HBase's.
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> state_{ZSTD_createCCtx(), &ZSTD_freeCCtx};
};

// Hadoop's block stream: for each chunk, u32 raw size | u32 compressed size | bytes.
// Nothing at all is a lone zero.
template <typename Codec>
class BlockStream final : public Compressor {
 public:
  void Compress(std::string_view raw, Buffer& out) override {
    if (raw.empty()) out.AppendBig<uint32_t>(0);
    for (size_t at = 0; at < raw.size(); at += kMaxChunkSize) {
      const std::string_view chunk = raw.substr(at, kMaxChunkSize);
      out.AppendBig(static_cast<uint32_t>(chunk.size()));
      out.Extend(sizeof(uint32_t));
      const size_t start = out.size();
      codec_.Compress(chunk, out);
      StoreBig(out.data() + start - sizeof(uint32_t), static_cast<uint32_t>(out.size() - start));
    }
  }

 private:
  // The most whose worst-case Snappy output fits the 256 KiB buffers of Hadoop's readers.
  static constexpr size_t kMaxChunkSize = 218422;
  Codec codec_;
};

}  // namespace

std::unique_ptr<Compressor> Compressor::Make(const Layout& layout) {
  switch (layout.family.compression) {
    case Compression::kNone:
      return std::make_unique<Uncompressed>();
    case Compression::kGz:
      return std::make_unique<Gzip>();
    case Compression::kSnappy:
      return std::make_unique<BlockStream<Snappy>>();
    case Compression::kLz4:
      return std::make_unique<BlockStream<Lz4>>();
    case Compression::kZstd:
      if (layout.zstd == ZstdLayout::kBareFrames) return std::make_unique<Zstd>();
      return std::make_unique<BlockStream<Zstd>>();
    default:
      return nullptr;
  }
}

size_t Compressor::AppendUnsealedBlock(std::string_view raw, Buffer& out) {
  out.Extend(kBlockHeaderSize);
  const size_t payload_start = out.size();
  Compress(raw, out);
  const size_t payload_size = out.size() - payload_start;
  out.Extend(SealedBlockSize(payload_size) - kBlockHeaderSize - payload_size);
  return payload_size;
}

}  // namespace hbulk::hfile
