#include "hfile/block_input.h"

#include <algorithm>
#include <cstring>

namespace hbulk::hfile {

void BlockInput::Reset(const Source& source, size_t read_size) {
  // Whoever asks for smaller reads needs the memory elsewhere.
  if (read_size < read_size_ / 2) window_ = Buffer();
  window_.Clear();
  source_ = &source;
  read_size_ = read_size;
  horizon_ = source.size;
}

Result<PaddedView> BlockInput::Bytes(uint64_t offset, size_t size) {
  if (offset > source_->size || size > source_->size - offset) {
    return source_->Corrupt(offset, "{} bytes from here would pass the end of the file", size);
  }
  const bool starts_inside = offset - window_offset_ < window_.size();
  const PaddedView held =
      window_.view().Skip(starts_inside ? offset - window_offset_ : window_.size());
  if (size <= held.size()) return held.First(size);

  if (starts_inside) std::memmove(window_.data(), held.data(), held.size());
  window_.Truncate(held.size());
  window_offset_ = offset;
  const uint64_t from = offset + held.size();
  const uint64_t to = std::max(offset + size, std::min(from + read_size_, horizon_));
  char* room = window_.Room(to - from);
  TRY(source_->file->ReadAt(from, {room, to - from}));
  window_.Commit(room + (to - from));
  bytes_read_ += to - from;
  if (source_->meter != nullptr) *source_->meter += to - from;
  return window_.view().First(size);
}

Result<Block> BlockInput::Read(uint64_t offset) {
  const auto here = [&](Error error) {
    return source_->Corrupt(offset, "{}", std::move(error.message));
  };
  const Result<BlockHeader> header = BlockHeader::Parse(TRY(Bytes(offset, kBlockHeaderSize)));
  if (!header) return here(header.error());
  const PaddedView bytes = TRY(Bytes(offset, header->size));
  if (const Status intact = header->Verify(bytes); !intact) return here(intact.error());

  const PaddedView stored = bytes.First(header->checked_size).Skip(kBlockHeaderSize);
  const auto raw = decompressor_.Decompress(source_->compression, stored, header->raw_size);
  if (!raw) {
    return source_->Corrupt(offset, "the block is not {} bytes stored with compression {}",
                            header->raw_size, NameOf(source_->compression));
  }
  return Block{{offset, header->size}, *header, stored, *raw};
}

Result<Block> BlockInput::Read(BlockHandle handle, BlockType type) {
  // Before the header's sizes decide how much is read. If it is damaged, Read says so.
  const Result<BlockHeader> header = BlockHeader::Parse(TRY(Bytes(handle.offset, handle.size)));
  if (header && (header->type != type || header->size != handle.size)) {
    return source_->Corrupt(handle.offset, "the index expects {} of {} bytes, and finds {} of {}",
                            MagicOf(type), handle.size, MagicOf(header->type), header->size);
  }
  return Read(handle.offset);
}

}  // namespace hbulk::hfile
