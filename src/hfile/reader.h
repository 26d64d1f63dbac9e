#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/cell.h"
#include "fs/location.h"
#include "hfile/block_input.h"
#include "hfile/bloom_reader.h"
#include "hfile/cell_decoder.h"
#include "hfile/file_info.h"
#include "hfile/hfile.pb.h"
#include "hfile/index_entries.h"
#include "hfile/layout.h"

namespace hbulk::hfile {

// An open HFile: what its tail says, and its index. A Scanner reads its cells. Thread-safe.
class Reader {
 public:
  // Takes one or two reads. Damage is kCorrupt; a version, codec, encoding, sort order or
  // encryption that hbulk cannot read is kUnsupported.
  static Result<Reader> Open(const Location& location, uint64_t size);
  static Result<Reader> Open(Source source);

  // Counts in `meter` all bytes read from the file, from its opening on. Call it before sharing
  // this object.
  void Meter(std::atomic<uint64_t>& meter);

  const Source& source() const { return source_; }
  uint32_t major_version() const { return version_ & 0xFFFFFF; }
  uint32_t minor_version() const { return version_ >> 24; }
  const Trailer& trailer() const { return trailer_; }
  uint64_t trailer_offset() const { return trailer_offset_; }
  const InfoMap& info() const { return info_; }

  // Enough to write a file like this one. The family is that of the first cell. Files do not
  // record their block size, so that is the default.
  const Layout& layout() const { return layout_; }
  const CellFormat& cell_format() const { return cell_format_; }

  uint64_t cells() const { return trailer_.cells(); }

  // These need cells() > 0. They view this object.
  CellKey first_key() const { return *CellKey::Parse(root_.entries().front().key); }
  CellKey last_key() const { return *CellKey::Parse(*info_.Find(info::kLastKey)); }

  const std::optional<BloomMeta>& bloom() const { return bloom_; }
  const std::optional<BloomMeta>& delete_bloom() const { return delete_bloom_; }

  // The top of the index, which is level 1, and the node that an entry at `level` points to.
  const IndexEntries& root() const { return root_; }
  Result<IndexEntries> ReadChild(BlockHandle block, uint32_t level, BlockInput& input) const;

  // Only an index of several levels has one.
  const std::optional<MiddleEntry>& middle() const { return middle_; }

  // Starts `decoder` on a data block.
  Status StartDecoding(const Block& block, CellDecoder& decoder) const;

  // Fails unless the trailer agrees that the file has this many cells.
  Status CheckCellCount(uint64_t found) const;

  Failure BadCells(uint64_t block_offset) const;

  template <typename... Args>
  Failure BadTrailer(fmt::format_string<Args...> format, Args&&... args) const {
    return source_.Corrupt(trailer_offset_, format, std::forward<Args>(args)...);
  }

 private:
  Reader() = default;

  Status ReadTrailer(BlockInput& input);
  Status CheckSupported() const;
  Status ReadRoot(const Block& block);
  Status ReadInfo(const Block& block);
  Status ReadTail(BlockInput& input);
  Status CheckExtent() const;

  Source source_;
  uint64_t opening_bytes_ = 0;
  uint32_t version_ = 0;
  uint64_t trailer_offset_ = 0;
  Trailer trailer_;
  InfoMap info_;
  Layout layout_;
  CellFormat cell_format_;
  IndexEntries root_;
  std::optional<MiddleEntry> middle_;
  std::optional<BloomMeta> bloom_;
  std::optional<BloomMeta> delete_bloom_;
};

}  // namespace hbulk::hfile
