// How each block encoding lays out one cell. Sizes are varints in the three delta encodings.
//
//   NONE, ROW_INDEX_V1  u32 key size | u32 value size | key | value
//   PREFIX              unshared key size | value size | shared size | rest of key | value
//   DIFF, FAST_DIFF     flags | key size? | value size? | shared size | rest of row | rest of
//                       qualifier | timestamp | type? | value
//
// `?` marks what a flag can leave out. DIFF stores the family once a block, FAST_DIFF only in the
// block's first cell. If the file has tags, their size and bytes follow each value.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "base/cell.h"
#include "base/table.h"
#include "hfile/format.h"

namespace hbulk::hfile {

// The most that an encoding adds to a cell's key, value and tags.
inline constexpr size_t kMaxCellOverhead = 32;

// A cell, and how it relates to the one before it in its block.
struct CellDelta {
  PaddedView row;
  PaddedView family;  // With its size byte.
  const RowCell& cell;
  size_t key_size;

  bool first;  // In its block. If so, the rest is meaningless.
  const RowCell& previous;
  size_t previous_key_size;
  bool same_row;
  size_t shared_row;        // Of the row's two size bytes and the row, when rows differ.
  size_t shared_qualifier;  // When rows are the same.

  size_t SharedKey() const {
    if (first) return 0;
    return same_row ? 2 + row.size() + family.size() + shared_qualifier : shared_row;
  }

  // At most seven bytes, as the formats allow no more.
  unsigned SharedTimestamp() const {
    return std::countl_zero(static_cast<uint64_t>(cell.timestamp ^ previous.timestamp) | 1) / 8;
  }
};

// Stores the key from SharedKey() to the end of the qualifier.
[[gnu::always_inline]] inline char* StoreKeyRest(char* out, const CellDelta& delta,
                                                 bool with_family) {
  if (!delta.first && delta.same_row) {
    return StorePadded(out, delta.cell.qualifier.Skip(delta.shared_qualifier));
  }
  const size_t shared = delta.SharedKey();
  if (shared == 0) *out++ = static_cast<char>(delta.row.size() >> 8);
  if (shared <= 1) *out++ = static_cast<char>(delta.row.size());
  out = StorePadded(out, delta.row.Skip(std::max<size_t>(shared, 2) - 2));
  if (with_family) out = StorePadded(out, delta.family);
  return StorePadded(out, delta.cell.qualifier);
}

inline char* StoreTimestampRest(char* out, int64_t timestamp, unsigned shared) {
  return StoreBig(out, static_cast<uint64_t>(timestamp) << (8 * shared)) - shared;
}

inline char* StoreType(char* out, CellType type) { return StoreBig(out, std::to_underlying(type)); }

// The head of a DIFF or FAST_DIFF cell, up to its timestamp.
[[gnu::always_inline]] inline char* StoreFlaggedKey(char* out, const CellDelta& delta,
                                                    unsigned flags, unsigned same_key_size,
                                                    unsigned same_value_size, bool with_family) {
  char* const flag_byte = out++;
  if (!delta.first && delta.key_size == delta.previous_key_size) {
    flags |= same_key_size;
  } else {
    out = StoreVarint(out, delta.key_size);
  }
  // Whether values are of one size is up to the data, so there is no branch on it.
  const bool same_size = !delta.first && delta.cell.value.size() == delta.previous.value.size();
  out += (StoreVarint(out, delta.cell.value.size()) - out) & (size_t{same_size} - 1);
  flags |= same_value_size * same_size;
  *flag_byte = static_cast<char>(flags);
  return StoreKeyRest(StoreVarint(out, delta.SharedKey()), delta, with_family);
}

// Each of these stores a cell up to its value, and returns where the value goes.

[[gnu::always_inline]] inline char* StorePlainKey(char* out, const CellDelta& delta) {
  out = StoreBig(out, static_cast<uint32_t>(delta.key_size));
  out = StoreBig(out, static_cast<uint32_t>(delta.cell.value.size()));
  out = StorePadded(StoreBig(out, static_cast<uint16_t>(delta.row.size())), delta.row);
  out = StorePadded(StorePadded(out, delta.family), delta.cell.qualifier);
  return StoreType(StoreBig(out, delta.cell.timestamp), delta.cell.type);
}

[[gnu::always_inline]] inline char* StorePrefixKey(char* out, const CellDelta& delta) {
  const bool same_column = !delta.first && delta.same_row &&
                           delta.key_size == delta.previous_key_size &&
                           delta.shared_qualifier == delta.cell.qualifier.size();
  const unsigned shared_timestamp = same_column ? delta.SharedTimestamp() : 0;
  const size_t shared = delta.SharedKey() + shared_timestamp;
  out = StoreVarint(out, delta.key_size - shared);
  out = StoreVarint(out, delta.cell.value.size());
  out = StoreKeyRest(StoreVarint(out, shared), delta, /*with_family=*/true);
  return StoreType(StoreTimestampRest(out, delta.cell.timestamp, shared_timestamp),
                   delta.cell.type);
}

[[gnu::always_inline]] inline char* StoreDiffKey(char* out, const CellDelta& delta) {
  // Magnitudes wrap as Java's longs do. The shorter of timestamp and difference is stored.
  const auto magnitude = [](uint64_t value) { return value >> 63 != 0 ? -value : value; };
  const auto bytes_in = [&](uint64_t value) {
    return static_cast<unsigned>(std::bit_width(magnitude(value) | 1) + 7) / 8;
  };
  auto stored = static_cast<uint64_t>(delta.cell.timestamp);
  unsigned flags = 0;
  if (!delta.first) {
    const uint64_t difference = static_cast<uint64_t>(delta.previous.timestamp) - stored;
    if (bytes_in(difference) < bytes_in(stored)) {
      stored = difference;
      flags |= diff::kTimestampIsDelta;
    }
    if (delta.cell.type == delta.previous.type) flags |= diff::kSameType;
  }
  if (stored >> 63 != 0) flags |= diff::kTimestampIsNegative;
  flags |= (bytes_in(stored) - 1) << diff::kTimestampSizeShift;

  if (delta.first) out = StorePadded(out, delta.family);
  out = StoreFlaggedKey(out, delta, flags, diff::kSameKeySize, diff::kSameValueSize,
                        /*with_family=*/false);
  StoreLittle(out, magnitude(stored));
  out += bytes_in(stored);
  return (flags & diff::kSameType) != 0 ? out : StoreType(out, delta.cell.type);
}

[[gnu::always_inline]] inline char* StoreFastDiffKey(char* out, const CellDelta& delta,
                                                     bool same_value) {
  const unsigned shared_timestamp = delta.first ? 0 : delta.SharedTimestamp();
  const bool same_type = !delta.first && delta.cell.type == delta.previous.type;
  const unsigned flags = shared_timestamp | (same_type ? fast_diff::kSameType : 0) |
                         (same_value ? fast_diff::kSameValue : 0);
  out = StoreFlaggedKey(out, delta, flags, fast_diff::kSameKeySize, fast_diff::kSameValueSize,
                        /*with_family=*/delta.first);
  out = StoreTimestampRest(out, delta.cell.timestamp, shared_timestamp);
  return same_type ? out : StoreType(out, delta.cell.type);
}

// Stores a cell but for its tags. `last_value` follows where the latest value is in the block.
template <BlockEncoding Encoding>
[[gnu::always_inline]] inline char* StoreCell(char* out, const CellDelta& delta,
                                              const char*& last_value) {
  if constexpr (Encoding == BlockEncoding::kFastDiff) {
    // Equal sizes are too common to predict, so the first byte is tested along with them.
    const PaddedView value = delta.cell.value;
    const bool alike = !delta.first && ((value.size() ^ delta.previous.value.size()) |
                                        (*value.data() ^ *last_value) * !value.empty()) == 0;
    if (alike && Equal(value, {last_value, value.size()})) {
      return StoreFastDiffKey(out, delta, /*same_value=*/true);
    }
    out = StoreFastDiffKey(out, delta, /*same_value=*/false);
  } else if constexpr (Encoding == BlockEncoding::kDiff) {
    out = StoreDiffKey(out, delta);
  } else if constexpr (Encoding == BlockEncoding::kPrefix) {
    out = StorePrefixKey(out, delta);
  } else {
    out = StorePlainKey(out, delta);
  }
  last_value = out;
  return StorePadded(out, delta.cell.value);
}

}  // namespace hbulk::hfile
