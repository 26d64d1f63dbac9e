#include "hfile/file_info.h"

#include "base/byte_reader.h"
#include "base/delimited.h"
#include "hfile/hfile.pb.h"

namespace hbulk::hfile {

std::optional<InfoMap> InfoMap::Parse(std::string_view raw) {
  FileInfo message;
  if (!ParseDelimited(raw, kProtobufMagic, message)) return std::nullopt;
  InfoMap map;
  for (const FileInfo::Entry& entry : message.entries()) map.entries_[entry.key()] = entry.value();
  return map;
}

std::optional<std::string_view> InfoMap::Find(std::string_view key) const {
  const auto found = entries_.find(key);
  if (found == entries_.end()) return std::nullopt;
  return found->second;
}

std::optional<bool> InfoMap::Flag(std::string_view key) const {
  return Integer<uint8_t>(key).transform([](uint8_t byte) { return byte != 0; });
}

std::optional<TimeRange> InfoMap::time_range() const {
  const std::string_view value = Find(info::kTimeRange).value_or("");
  if (value.starts_with(kProtobufMagic)) {
    TimeRangeMessage message;
    if (!message.ParseFromString(value.substr(kProtobufMagic.size()))) return std::nullopt;
    return TimeRange{static_cast<int64_t>(message.from()), static_cast<int64_t>(message.to())};
  }
  ByteReader in(value);
  const TimeRange range{in.Big<int64_t>(), in.Big<int64_t>()};
  return in.ok() ? std::optional(range) : std::nullopt;
}

}  // namespace hbulk::hfile
