#include "base/cell.h"

#include <fmt/format.h>

#include <tuple>

#include "base/byte_reader.h"
#include "base/escape.h"

namespace hbulk {

std::string_view NameOf(CellType type) {
  switch (type) {
    case CellType::kMinimum:
      return "Minimum";
    case CellType::kPut:
      return "Put";
    case CellType::kDelete:
      return "Delete";
    case CellType::kDeleteFamilyVersion:
      return "DeleteFamilyVersion";
    case CellType::kDeleteColumn:
      return "DeleteColumn";
    case CellType::kDeleteFamily:
      return "DeleteFamily";
    case CellType::kMaximum:
      return "Maximum";
  }
  return "Unknown";
}

std::optional<CellKey> CellKey::Parse(std::string_view bytes) {
  ByteReader in(bytes);
  CellKey key;
  key.row = in.Bytes(in.Big<uint16_t>());
  key.family = in.Bytes(in.Big<uint8_t>());
  key.qualifier = in.Bytes(in.rest().size() - sizeof(int64_t) - sizeof(CellType));
  key.timestamp = in.Big<int64_t>();
  key.type = CellType{in.Big<uint8_t>()};
  return in.ok() ? std::optional(key) : std::nullopt;
}

void CellKey::AppendTo(Buffer& out) const {
  out.AppendBig(static_cast<uint16_t>(row.size()));
  out.Append(row);
  out.AppendBig(static_cast<uint8_t>(family.size()));
  out.Append(family);
  out.Append(qualifier);
  out.AppendBig(timestamp);
  out.AppendBig(std::to_underlying(type));
}

std::string CellKey::Serialize() const {
  Buffer out;
  out.Room(kKeyOverhead + row.size() + family.size() + qualifier.size());
  AppendTo(out);
  return std::string(out.view());
}

std::string CellKey::ToString() const {
  return fmt::format("{}/{}:{}/{}/{}", ToBinary(row), ToBinary(family), ToBinary(qualifier),
                     timestamp, NameOf(type));
}

std::strong_ordering CellKey::operator<=>(const CellKey& other) const {
  return std::tie(row, family, qualifier, other.timestamp, other.type) <=>
         std::tie(other.row, other.family, other.qualifier, timestamp, type);
}

void AppendTtlTag(Buffer& tags, int64_t millis) {
  constexpr uint8_t kTtlTagType = 8;
  tags.AppendBig<uint16_t>(sizeof(kTtlTagType) + sizeof(millis));
  tags.AppendBig(kTtlTagType);
  tags.AppendBig(millis);
}

}  // namespace hbulk
