// The formats are in cell_encoding.h and block_encoder.cc.
#include "hfile/cell_decoder.h"

#include <cstring>
#include <utility>

#include "base/byte_reader.h"
#include "hfile/format.h"

namespace hbulk::hfile {
namespace {

// Together these fit a core's first cache.
constexpr size_t kBatchCells = 128;
constexpr size_t kBatchArenaSize = 16 * kKiB;

constexpr size_t kMaxTagsSize = UINT16_MAX;
constexpr size_t kRowSizeSize = sizeof(uint16_t);

// Every byte of a key comes from its own byte of the block, so no key is larger than that. There is
// room for the key that we keep, a full batch, and the cell that ends it.
size_t ArenaSize(const CellFormat& format, size_t block_size) {
  return 2 * block_size + kBatchArenaSize + (format.compressed_tags ? kMaxTagsSize : 0);
}

// Only for parts of a block or of the arena.
PaddedView Padded(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

// GCC assigns a whole Cell by spilling its fields and loading them back in pairs, which stalls on
// every pair. That was three quarters of the time spent decoding.
[[gnu::always_inline]] inline void CopyByField(const Cell& from, Cell& to) {
  to.qualifier = Padded(from.qualifier);
  to.timestamp = from.timestamp;
  to.type = from.type;
  to.value = Padded(from.value);
  to.tags = Padded(from.tags);
  to.row = Padded(from.row);
  to.family = Padded(from.family);
  to.sequence_id = from.sequence_id;
}

// Reads cells into `cell`, which starts as the one before. A local variable with all its methods
// inlined, so that it lives in registers. Each method returns false for a damaged cell, unless
// `in` shows that.
struct Cursor {
  ByteReader in;
  Cell cell;
  bool first;
  char* arena;

  // Most sizes take one byte.
  [[gnu::always_inline]] size_t Size() {
    const size_t low = in.Big<uint8_t>();
    if (low < 0x80) [[likely]] {
      return low;
    }
    return static_cast<uint32_t>((low & 0x7F) | in.Varint() << 7);
  }

  [[gnu::always_inline]] PaddedView Bytes(size_t size) { return Padded(in.Bytes(size)); }

  [[gnu::always_inline]] size_t KeySize() const {
    return kKeyOverhead + cell.row.size() + cell.family.size() + cell.qualifier.size();
  }

  // `size` bytes: `shared`, and the rest from the input.
  [[gnu::always_inline]] PaddedView Join(PaddedView shared, size_t size) {
    const PaddedView rest = Bytes(size - shared.size());
    if (shared.empty()) return rest;
    char* const start = arena;
    // Not StorePadded: the padding of `shared` may be where it is going.
    if (constexpr size_t kShort = 16; shared.size() <= kShort) {
      std::memmove(start, shared.data(), kShort);
    } else {
      std::memcpy(start, shared.data(), shared.size());
    }
    arena = StorePadded(start + shared.size(), rest);
    return {start, static_cast<size_t>(arena - start)};
  }

  [[gnu::always_inline]] bool SetKey(PaddedView key) {
    if (key.size() < kKeyOverhead) return false;
    const size_t row_size = LoadBig<uint16_t>(key.data());
    if (row_size > key.size() - kKeyOverhead) return false;
    cell.row = key.Skip(kRowSizeSize).First(row_size);
    const size_t family_size = LoadBig<uint8_t>(cell.row.end());
    if (family_size > key.size() - kKeyOverhead - row_size) return false;
    cell.family = {cell.row.end() + 1, family_size};
    cell.qualifier = {cell.family.end(), key.size() - kKeyOverhead - row_size - family_size};
    cell.timestamp = LoadBig<int64_t>(cell.qualifier.end());
    cell.type = CellType{LoadBig<uint8_t>(key.end() - 1)};
    return true;
  }

  [[gnu::always_inline]] bool Plain() {
    const size_t key_size = in.Big<uint32_t>();
    const size_t value_size = in.Big<uint32_t>();
    const PaddedView key = Bytes(key_size);
    cell.value = Bytes(value_size);
    return SetKey(key);
  }

  // The serialised key that SetKey() was given.
  [[gnu::always_inline]] PaddedView WholeKey() const {
    return first ? PaddedView() : PaddedView(cell.row.data() - kRowSizeSize, KeySize());
  }

  [[gnu::always_inline]] bool Prefix() {
    const size_t unshared = Size();
    const size_t value_size = Size();
    const size_t shared = Size();
    if (shared > WholeKey().size()) return false;
    const PaddedView key = Join(WholeKey().First(shared), shared + unshared);
    cell.value = Bytes(value_size);
    return SetKey(key);
  }

  // DIFF's and FAST_DIFF's key up to its timestamp. Cells of one row share one view of it.
  [[gnu::always_inline]] bool FlaggedKey(size_t key_size, bool with_family) {
    const size_t shared = Size();
    const size_t row_end = kRowSizeSize + cell.row.size();
    PaddedView shared_qualifier;
    if (first && shared != 0) return false;
    if (shared >= row_end) {
      // A file has one family, so sharing part of it is damage too.
      const size_t size = shared - (row_end + 1 + cell.family.size());
      if (size > cell.qualifier.size()) return false;
      shared_qualifier = {cell.qualifier.data(), size};
    } else if (shared >= kRowSizeSize) {
      cell.row = Join({cell.row.data(), shared - kRowSizeSize}, cell.row.size());
    } else {
      const size_t high = shared == 1 ? cell.row.size() >> 8 : in.Big<uint8_t>();
      cell.row = Bytes(high << 8 | in.Big<uint8_t>());
      if (with_family) cell.family = Bytes(in.Big<uint8_t>());
    }
    // If the key is too small this wraps, and the input runs out.
    cell.qualifier =
        Join(shared_qualifier, key_size - kKeyOverhead - cell.row.size() - cell.family.size());
    return true;
  }

  [[gnu::always_inline]] bool Diff() {
    if (first) cell.family = Bytes(in.Big<uint8_t>());
    const unsigned flags = in.Big<uint8_t>();
    const size_t key_size = (flags & diff::kSameKeySize) != 0 ? KeySize() : Size();
    const size_t value_size = (flags & diff::kSameValueSize) != 0 ? cell.value.size() : Size();
    if (!FlaggedKey(key_size, /*with_family=*/false)) return false;

    const unsigned size = (flags >> diff::kTimestampSizeShift & 7) + 1;
    uint64_t stored = LoadLittle<uint64_t>(Bytes(size).data()) & UINT64_MAX >> (64 - 8 * size);
    if ((flags & diff::kTimestampIsNegative) != 0) stored = -stored;
    cell.timestamp = (flags & diff::kTimestampIsDelta) != 0 ? cell.timestamp - stored : stored;
    if ((flags & diff::kSameType) == 0) cell.type = CellType{in.Big<uint8_t>()};
    cell.value = Bytes(value_size);
    return true;
  }

  [[gnu::always_inline]] bool FastDiff() {
    const unsigned flags = in.Big<uint8_t>();
    const size_t key_size = (flags & fast_diff::kSameKeySize) != 0 ? KeySize() : Size();
    const size_t value_size = (flags & fast_diff::kSameValueSize) != 0 ? cell.value.size() : Size();
    if (!FlaggedKey(key_size, /*with_family=*/first)) return false;

    const unsigned shared = flags & fast_diff::kSharedTimestampMask;
    const uint64_t rest = LoadBig<uint64_t>(Bytes(sizeof(int64_t) - shared).data()) >> 8 * shared;
    cell.timestamp = (cell.timestamp & ~(UINT64_MAX >> 8 * shared)) | rest;
    if ((flags & fast_diff::kSameType) == 0) cell.type = CellType{in.Big<uint8_t>()};
    if ((flags & fast_diff::kSameValue) != 0) return value_size == cell.value.size();
    cell.value = Bytes(value_size);
    return true;
  }

  template <BlockEncoding Encoding>
  [[gnu::always_inline]] bool KeyAndValue() {
    if constexpr (Encoding == BlockEncoding::kPrefix) return Prefix();
    if constexpr (Encoding == BlockEncoding::kDiff) return Diff();
    if constexpr (Encoding == BlockEncoding::kFastDiff) return FastDiff();
    return Plain();
  }

  // What may follow the value.
  [[gnu::always_inline]] bool Suffix(const CellFormat& format, bool delta,
                                     TagDictionary& dictionary) {
    if (format.tags) {
      const size_t size = delta ? Size() : in.Big<uint16_t>();
      if (size > kMaxTagsSize) return false;
      if (delta && format.compressed_tags && size > 0) {
        ByteReader copy = in;  // Handing out the address of `in` would take it out of registers.
        if (!dictionary.Expand(copy, {arena, size})) return false;
        in = copy;
        cell.tags = {std::exchange(arena, arena + size), size};
      } else {
        cell.tags = Bytes(size);
      }
    }
    if (format.sequence_ids) cell.sequence_id = in.HadoopVarint();
    return true;
  }

  // Moves the key to the start of the arena.
  template <BlockEncoding Encoding>
  [[gnu::always_inline]] void KeepKey() {
    const auto keep = [&](PaddedView bytes) {
      return PaddedView(std::exchange(arena, StorePadded(arena, bytes)), bytes.size());
    };
    if constexpr (Encoding == BlockEncoding::kPrefix) {
      SetKey(keep(WholeKey()));
    } else {
      cell.row = keep(cell.row);
      cell.qualifier = keep(cell.qualifier);
    }
  }
};

}  // namespace

CellDecoder::CellDecoder(const CellFormat& format) : format_(format), cells_(kBatchCells) {}

size_t CellDecoder::Footprint(const CellFormat& format, size_t block_size) {
  return sizeof(CellDecoder) + kBatchCells * sizeof(Cell) +
         (IsDelta(format.encoding) ? 2 * ArenaSize(format, block_size) : 0);
}

bool CellDecoder::Start(PaddedView raw) {
  Stop();
  last_ = {};
  first_ = true;
  block_size_ = raw.size();
  dictionary_.Clear();

  ByteReader in(raw);
  const BlockEncoding encoding = format_.encoding;
  if (encoding != BlockEncoding::kNone && in.Big<uint16_t>() != std::to_underlying(encoding)) {
    return false;
  }
  if (IsDelta(encoding)) in.Big<uint32_t>();  // The size of the cells unencoded.
  std::string_view cells = in.rest();
  if (encoding == BlockEncoding::kRowIndexV1) {
    ByteReader body(in.Bytes(cells.size() - sizeof(uint32_t)));
    cells = body.Bytes(in.Big<uint32_t>());
    row_index_ = body.rest();
  }
  if (!in.ok() || cells.empty()) return false;
  rest_ = cells;
  return true;
}

template <BlockEncoding Encoding, bool Suffix>
std::span<Cell> CellDecoder::Decode() {
  Cursor cursor{.in = ByteReader(rest_), .cell = last_, .first = first_, .arena = nullptr};
  const char* arena_limit = nullptr;
  if constexpr (IsDelta(Encoding)) {
    arena_.swap(last_arena_);
    cursor.arena = arena_.Room(ArenaSize(format_, block_size_));
    cursor.KeepKey<Encoding>();
    arena_limit = cursor.arena + kBatchArenaSize;
  }

  const CellFormat format = format_;
  Cell* const start = cells_.data();
  Cell* out = start;
  Stop();
  do {
    if (!cursor.KeyAndValue<Encoding>()) return {};
    if (Suffix && !cursor.Suffix(format, IsDelta(Encoding), dictionary_)) return {};
    if (!cursor.in.ok()) return {};
    cursor.first = false;
    CopyByField(cursor.cell, *out++);
  } while (!cursor.in.rest().empty() && out != start + kBatchCells &&
           (!IsDelta(Encoding) || cursor.arena < arena_limit));

  rest_ = cursor.in.rest();
  last_ = out[-1];
  first_ = false;
  return {start, out};
}

std::span<Cell> CellDecoder::Next() {
  const auto decode = [this]<BlockEncoding Encoding> {
    return format_.tags || format_.sequence_ids ? Decode<Encoding, true>()
                                                : Decode<Encoding, false>();
  };
  switch (format_.encoding) {
    case BlockEncoding::kPrefix:
      return decode.operator()<BlockEncoding::kPrefix>();
    case BlockEncoding::kDiff:
      return decode.operator()<BlockEncoding::kDiff>();
    case BlockEncoding::kFastDiff:
      return decode.operator()<BlockEncoding::kFastDiff>();
    default:
      return decode.operator()<BlockEncoding::kNone>();
  }
}

}  // namespace hbulk::hfile
