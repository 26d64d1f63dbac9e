// Constants of the HFile format; docs/hfile.md describes it.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/table.h"

namespace hbulk::hfile {

inline constexpr uint32_t kMajorVersion = 3;
inline constexpr uint32_t kMinorVersion = 3;
inline constexpr size_t kTrailerSize = 4096;
inline constexpr size_t kVersion2TrailerSize = 212;
inline constexpr std::string_view kTrailerMagic = "TRABLK\"$";
inline constexpr std::string_view kProtobufMagic = "PBUF";

// The name that every HBase from 1.0 on understands.
inline constexpr std::string_view kComparator = "org.apache.hadoop.hbase.KeyValue$KVComparator";

// Keys of the file info block.
namespace info {
inline constexpr std::string_view kAverageKeySize = "hfile.AVG_KEY_LEN";
inline constexpr std::string_view kAverageValueSize = "hfile.AVG_VALUE_LEN";
inline constexpr std::string_view kBloomParameter = "BLOOM_FILTER_PARAM";
inline constexpr std::string_view kBloomType = "BLOOM_FILTER_TYPE";
inline constexpr std::string_view kBulkLoadTask = "BULKLOAD_SOURCE_TASK";
inline constexpr std::string_view kBulkLoadTime = "BULKLOAD_TIMESTAMP";
inline constexpr std::string_view kCreateTime = "hfile.CREATE_TIME_TS";
inline constexpr std::string_view kDeleteFamilyCount = "DELETE_FAMILY_COUNT";
inline constexpr std::string_view kEarliestPut = "EARLIEST_PUT_TS";
inline constexpr std::string_view kEncoding = "DATA_BLOCK_ENCODING";
inline constexpr std::string_view kExcludeFromMinorCompaction = "EXCLUDE_FROM_MINOR_COMPACTION";
inline constexpr std::string_view kKeyValueVersion = "KEY_VALUE_VERSION";
inline constexpr std::string_view kLastBloomKey = "LAST_BLOOM_KEY";
inline constexpr std::string_view kLastKey = "hfile.LASTKEY";
inline constexpr std::string_view kMajorCompaction = "MAJOR_COMPACTION_KEY";
inline constexpr std::string_view kMaxSequenceId = "MAX_SEQ_ID_KEY";
inline constexpr std::string_view kMaxTagsSize = "hfile.MAX_TAGS_LEN";
inline constexpr std::string_view kSkipResetSequenceId = "SKIP_RESET_SEQ_ID";
inline constexpr std::string_view kTagsCompressed = "hfile.TAGS_COMPRESSED";
inline constexpr std::string_view kTimeRange = "TIMERANGE";
}  // namespace info

// An encoded data block opens with the number of its encoding.
inline constexpr size_t kEncodingIdSize = sizeof(uint16_t);

// Whether cells are stored as their difference from the one before.
constexpr bool IsDelta(BlockEncoding encoding) {
  return encoding != BlockEncoding::kNone && encoding != BlockEncoding::kRowIndexV1;
}

// The flag byte that opens each cell of a DIFF block.
namespace diff {
inline constexpr unsigned kSameKeySize = 1 << 0;
inline constexpr unsigned kSameValueSize = 1 << 1;
inline constexpr unsigned kSameType = 1 << 2;
inline constexpr unsigned kTimestampIsDelta = 1 << 3;
inline constexpr unsigned kTimestampSizeShift = 4;  // Three bits: its byte count less one.
inline constexpr unsigned kTimestampIsNegative = 1 << 7;
}  // namespace diff

// The flag byte that opens each cell of a FAST_DIFF block.
namespace fast_diff {
inline constexpr unsigned kSharedTimestampMask = 7;  // Leading bytes shared with the last cell.
inline constexpr unsigned kSameKeySize = 1 << 3;
inline constexpr unsigned kSameValueSize = 1 << 4;
inline constexpr unsigned kSameType = 1 << 5;
inline constexpr unsigned kSameValue = 1 << 6;
}  // namespace fast_diff

}  // namespace hbulk::hfile
