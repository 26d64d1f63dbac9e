// HBase's cell, and the serialised form of its key:
//
//   u16 row size | row | u8 family size | family | qualifier | i64 timestamp | u8 type
#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"

namespace hbulk {

inline constexpr size_t kMaxRowSize = 32767;
inline constexpr size_t kMaxFamilySize = 127;
inline constexpr size_t kKeyOverhead = 2 + 1 + 8 + 1;
inline constexpr int64_t kLatestTimestamp = std::numeric_limits<int64_t>::max();

enum class CellType : uint8_t {
  kMinimum = 0,
  kPut = 4,
  kDelete = 8,
  kDeleteFamilyVersion = 10,
  kDeleteColumn = 12,
  kDeleteFamily = 14,
  kMaximum = 255,  // Sorts first; only in search and index keys.
};

// HBase's name for a type, such as "DeleteColumn".
std::string_view NameOf(CellType type);

// A cell whose row and family are known from its context. Views into someone else's memory.
struct RowCell {
  PaddedView qualifier;
  int64_t timestamp = 0;
  CellType type = CellType::kPut;
  PaddedView value;
  PaddedView tags;  // Each: u16 size of the rest | u8 tag type | bytes.
};

struct Cell : RowCell {
  PaddedView row;
  PaddedView family;
  uint64_t sequence_id = 0;
};

struct CellKey {
  std::string_view row;
  std::string_view family;
  std::string_view qualifier;
  int64_t timestamp = kLatestTimestamp;
  CellType type = CellType::kMaximum;

  static CellKey Of(const Cell& cell) {
    return {cell.row, cell.family, cell.qualifier, cell.timestamp, cell.type};
  }

  // The result views `bytes`. Empty if they are not a key.
  static std::optional<CellKey> Parse(std::string_view bytes);
  void AppendTo(Buffer& out) const;
  std::string Serialize() const;

  // "row/family:qualifier/timestamp/Put", for messages.
  std::string ToString() const;

  // HBase's order: newer timestamps and higher types first.
  std::strong_ordering operator<=>(const CellKey& other) const;
  bool operator==(const CellKey&) const = default;
};

// Appends the tag that makes a cell expire `millis` after its timestamp.
void AppendTtlTag(Buffer& tags, int64_t millis);

}  // namespace hbulk
