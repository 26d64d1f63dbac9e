#include "hfile/block_output.h"

#include <utility>

namespace hbulk::hfile {

BlockOutput::BlockOutput(std::unique_ptr<WritableFile> file, const Layout& layout)
    : file_(std::move(file)),
      compressor_(Compressor::Make(layout)),
      data_type_(DataBlockType(layout.family.encoding)) {
  previous_offsets_.fill(-1);
}

BlockHandle BlockOutput::Seal(char* block, BlockType type, size_t payload_size, size_t raw_size) {
  const BlockHandle handle{size_, static_cast<uint32_t>(SealedBlockSize(payload_size))};
  SealBlock(block, type, payload_size, raw_size,
            std::exchange(previous_offsets_[std::to_underlying(type)], size_));
  size_ += handle.size;
  raw_size_ += kBlockHeaderSize + raw_size;
  return handle;
}

Result<BlockHandle> BlockOutput::AddData(char* bytes, const BlockBatch::Block& block) {
  if (!pending_data_.empty() && pending_data_.end() != bytes) TRY(Flush());
  const BlockHandle handle = Seal(bytes, data_type_, block.payload_size, block.raw_size);
  pending_data_ = {bytes - pending_data_.size(), pending_data_.size() + handle.size};
  return handle;
}

Result<BlockHandle> BlockOutput::Add(BlockType type, std::string_view raw) {
  if (!pending_data_.empty() || pending_copies_.size() >= 256 * kKiB) TRY(Flush());
  const size_t start = pending_copies_.size();
  const size_t payload_size = compressor_->AppendUnsealedBlock(raw, pending_copies_);
  return Seal(pending_copies_.data() + start, type, payload_size, raw.size());
}

Status BlockOutput::Flush() {
  if (!pending_copies_.empty()) TRY(file_->Append(pending_copies_.view()));
  if (!pending_data_.empty()) TRY(file_->Append(pending_data_));
  pending_copies_.Clear();
  pending_data_ = {};
  return {};
}

Status BlockOutput::Close(std::string_view trailer) {
  // The last blocks before a trailer are never data.
  pending_copies_.Append(trailer);
  size_ += trailer.size();
  TRY(Flush());
  return file_->Close();
}

}  // namespace hbulk::hfile
