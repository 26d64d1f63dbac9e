#include "snapshot/mob_files.h"

#include <algorithm>
#include <optional>

#include "base/escape.h"
#include "hfile/index_cursor.h"

namespace hbulk::snapshot {
namespace {

constexpr size_t kMaxOpenFiles = 64;

// For each thread. Each holds a block, which may be one value of several MB.
constexpr size_t kMaxCursors = 4;

// Moves the item that `matches` to the front. False if there is none.
template <typename T>
bool Promote(std::list<T>& items, const auto& matches) {
  const auto found = std::ranges::find_if(items, matches);
  if (found == items.end()) return false;
  items.splice(items.begin(), items, found);
  return true;
}

}  // namespace

Result<std::shared_ptr<const hfile::Reader>> MobFiles::Open(const Cell& reference) {
  const std::string_view name =
      reference.value.substr(std::min(reference.value.size(), sizeof(uint32_t)));
  const std::string_view owner = FindTag(reference.tags, TagType::kMobTable).value_or("");
  std::string key = fmt::format("{}/{}/{}", owner, std::string_view(reference.family), name);

  const std::scoped_lock lock(mutex_);
  if (!Promote(open_, [&](const auto& entry) { return entry.first == key; })) {
    hfile::Reader reader =
        TRY(OpenStoreFile(TRY(FindMobFile(table_, reference.family, owner, name))));
    reader.Meter(meter_);
    if (open_.size() == kMaxOpenFiles) open_.pop_back();
    open_.emplace_front(std::move(key), std::make_shared<hfile::Reader>(std::move(reader)));
  }
  return open_.front().second;
}

// Looks keys up in one file. Keys that ascend within a block share one read of it.
class MobReader::Cursor {
 public:
  const hfile::Reader* file() const { return file_.get(); }

  void Start(std::shared_ptr<const hfile::Reader> file) {
    file_ = std::move(file);
    index_.emplace(*file_);
    input_.Reset(file_->source(), 0);
    cells_ = {};
  }

  // Null if the file has no such cell.
  Result<const Cell*> Find(const CellKey& key) {
    if (file_->cells() == 0) return nullptr;
    TRY(index_->Seek(key));
    if (cells_.empty() || block_ != index_->block() || CellKey::Of(cells_.front()) > key) {
      block_ = index_->block();
      cells_ = {};
      const hfile::BlockType type = hfile::DataBlockType(file_->cell_format().encoding);
      TRY(file_->StartDecoding(TRY(input_.Read(block_, type)), decoder_));
    }
    for (;; cells_ = cells_.subspan(1)) {
      if (cells_.empty()) {
        if (decoder_.done()) return nullptr;
        cells_ = decoder_.Next();
        if (cells_.empty()) return file_->BadCells(block_.offset);
      }
      const auto order = CellKey::Of(cells_.front()) <=> key;
      if (order >= 0) return order == 0 ? &cells_.front() : nullptr;
    }
  }

 private:
  std::shared_ptr<const hfile::Reader> file_;
  std::optional<hfile::IndexCursor> index_;
  hfile::BlockInput input_;
  hfile::CellDecoder decoder_;
  hfile::BlockHandle block_;
  std::span<const Cell> cells_;  // Of `block_`, from the last one found.
};

MobReader::MobReader(MobFiles& files) : files_(files) {}
MobReader::~MobReader() = default;

Status MobReader::Resolve(Cell& reference) {
  const std::shared_ptr<const hfile::Reader> file = TRY(files_.Open(reference));
  if (!Promote(cursors_, [&](const Cursor& cursor) { return cursor.file() == file.get(); })) {
    if (cursors_.size() < kMaxCursors) cursors_.emplace_back();
    cursors_.splice(cursors_.begin(), cursors_, std::prev(cursors_.end()));
    cursors_.front().Start(file);
  }
  const CellKey key = CellKey::Of(reference);
  const Cell* const found = TRY(cursors_.front().Find(key));
  if (found == nullptr) {
    return Fail(ErrorCode::kCorrupt, "the MOB file {} lacks the value of {}", file->source().url,
                Excerpt(key.ToString()));
  }
  reference.value = found->value;
  reference.tags = found->tags;
  return {};
}

}  // namespace hbulk::snapshot
