// The sort's unit: some cells of one row.
//
//   u32 size of the whole | u16 key size | key | varint version | varint position | cells
//
// Fragments sort by key, then version, then position. A job's key is one byte for the target
// table, then the row; the version gathers records with one timestamp; the position is the place
// in the source.
//
// Cells name no column: they follow a list that the job keeps for each source, or else the job puts
// numbers and bytes of its own between them. Each is
//
//   varint (value size * 2 + has flags) | flags? | what the flags announce | value
//
// A timestamp, type or tags, once announced, hold for the fragment's later cells too.
#pragma once

#include <cstdint>
#include <tuple>
#include <utility>

#include "base/bytes.h"
#include "base/cell.h"
#include "base/padded_view.h"

namespace hbulk {

// A view of a fragment, in memory that has kPadding bytes after it.
class Fragment {
 public:
  static constexpr size_t kKeyOffset = sizeof(uint32_t) + sizeof(uint16_t);

  Fragment() = default;
  explicit Fragment(const char* start) : start_(start) {}

  explicit operator bool() const { return start_ != nullptr; }
  const char* data() const { return start_; }
  size_t size() const { return LoadLittle<uint32_t>(start_); }
  PaddedView bytes() const { return {start_, size()}; }
  PaddedView key() const {
    return {start_ + kKeyOffset, LoadLittle<uint16_t>(start_ + sizeof(uint32_t))};
  }

  struct Rest {
    uint64_t version;
    uint64_t position;
    const char* cells;
  };
  Rest rest() const {
    const char* in = key().data() + key().size();
    const uint64_t version = LoadVarint(in);
    const uint64_t position = LoadVarint(in);
    return {version, position, in};
  }

  friend bool operator<(Fragment a, Fragment b) {
    if (const int order = Compare(a.key(), b.key()); order != 0) return order < 0;
    const Rest a_rest = a.rest();
    const Rest b_rest = b.rest();
    return std::tie(a_rest.version, a_rest.position) < std::tie(b_rest.version, b_rest.position);
  }

 private:
  const char* start_ = nullptr;
};

namespace cell_flags {
inline constexpr uint8_t kAbsent = 1 << 0;  // The column has no cell.
inline constexpr uint8_t kTimestamp = 1 << 1;
inline constexpr uint8_t kType = 1 << 2;
inline constexpr uint8_t kTags = 1 << 3;
inline constexpr uint8_t kNoColumn = 1 << 4;  // It only announces, and the cell follows.
}  // namespace cell_flags

// Writes a fragment into memory that has room for MaxSize() and kPadding.
class FragmentWriter {
 public:
  // For `cells` cells whose key, values and announced tags take `bytes` in all.
  static constexpr size_t MaxSize(size_t bytes, size_t cells) {
    constexpr size_t kMaxCellOverhead = 5 + 1 + sizeof(int64_t) + 1 + 3;
    return Fragment::kKeyOffset + 1 + 2 * kMaxVarintSize + bytes + cells * kMaxCellOverhead;
  }

  FragmentWriter(char* out, uint8_t table, PaddedView row, uint64_t version, uint64_t position)
      : start_(out) {
    out = StoreLittle(out + sizeof(uint32_t), static_cast<uint16_t>(1 + row.size()));
    out = StorePadded(StoreLittle(out, table), row);
    out_ = StoreVarint(StoreVarint(out, version), position);
  }

  // A cell that is like the previous one but for its value.
  void Add(PaddedView value) { out_ = StorePadded(StoreVarint(out_, value.size() * 2), value); }

  // A cell that announces the parts that `flags` name.
  void Add(const RowCell& cell, uint8_t flags) {
    char* out = StoreLittle(StoreVarint(out_, cell.value.size() * 2 + 1), flags);
    if ((flags & cell_flags::kTimestamp) != 0) out = StoreLittle(out, cell.timestamp);
    if ((flags & cell_flags::kType) != 0) out = StoreLittle(out, std::to_underlying(cell.type));
    if ((flags & cell_flags::kTags) != 0) {
      out = StorePadded(StoreVarint(out, cell.tags.size()), cell.tags);
    }
    out_ = StorePadded(out, cell.value);
  }

  // For the cells that follow. It takes as much room as one.
  void SetTimestamp(int64_t timestamp) {
    Add({.timestamp = timestamp}, cell_flags::kNoColumn | cell_flags::kTimestamp);
  }

  void AddAbsent() { Add({}, cell_flags::kAbsent); }

  void AddNumber(uint64_t number) { out_ = StoreVarint(out_, number); }
  void AddBytes(PaddedView bytes) { out_ = StorePadded(StoreVarint(out_, bytes.size()), bytes); }

  size_t size() const { return out_ - start_; }

  Fragment Finish() {
    StoreLittle(start_, static_cast<uint32_t>(out_ - start_));
    return Fragment(start_);
  }

 private:
  char* start_;
  char* out_;
};

// Reads a fragment's cells. The caller knows from its column list how many there are.
class FragmentReader {
 public:
  // Until told otherwise, cells are Puts at `timestamp` with no tags.
  FragmentReader(const char* cells, int64_t timestamp) : in_(cells), timestamp_(timestamp) {}

  // Fills in all but the qualifier. False if the column has no cell.
  bool Next(RowCell& cell) {
    uint64_t head = LoadVarint(in_);
    while ((head & 1) != 0) [[unlikely]] {
      const auto flags = static_cast<uint8_t>(*in_++);
      if ((flags & cell_flags::kAbsent) != 0) return false;
      if ((flags & cell_flags::kTimestamp) != 0) {
        timestamp_ = LoadLittle<int64_t>(Take(sizeof(int64_t)).data());
      }
      if ((flags & cell_flags::kType) != 0) type_ = static_cast<CellType>(*in_++);
      if ((flags & cell_flags::kTags) != 0) tags_ = Bytes();
      if ((flags & cell_flags::kNoColumn) == 0) break;
      head = LoadVarint(in_);
    }
    cell.timestamp = timestamp_;
    cell.type = type_;
    cell.value = Take(head / 2);
    cell.tags = tags_;
    return true;
  }

  uint64_t Number() { return LoadVarint(in_); }
  PaddedView Bytes() { return Take(LoadVarint(in_)); }

  bool HasRead(Fragment fragment) const { return in_ == fragment.data() + fragment.size(); }

 private:
  PaddedView Take(size_t size) { return {std::exchange(in_, in_ + size), size}; }

  const char* in_;
  int64_t timestamp_;
  CellType type_ = CellType::kPut;
  PaddedView tags_;
};

}  // namespace hbulk
