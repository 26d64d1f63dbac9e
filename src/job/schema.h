#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "hbulk/write.h"
#include "sort/fragment.h"

namespace hbulk {

struct ColumnName {
  std::string family;
  std::string qualifier;

  std::string ToString() const { return family + ":" + qualifier; }
  auto operator<=>(const ColumnName&) const = default;
};

// The columns of a job's fragments. They are put in HBase's order once, here, so that the sort
// moves rows and never compares qualifiers.
class Schema {
 public:
  struct Column {
    PaddedView qualifier;
    uint32_t family;   // Index into families().
    uint32_t ordinal;  // Place among all of the job's columns.
  };

  // Each list is sorted. The cells of source `i` follow `lists[list_of_source[i]]`.
  Schema(const std::vector<std::vector<ColumnName>>& lists, std::vector<uint32_t> list_of_source);

  const std::vector<std::string>& families() const { return families_; }
  std::span<const Column> all_columns() const { return columns_; }
  std::span<const Column> ColumnsOf(size_t source) const { return lists_[list_of_source_[source]]; }
  ColumnName NameOf(const Column& column) const {
    return {families_[column.family], std::string(column.qualifier)};
  }

 private:
  std::vector<std::string> families_;
  Buffer qualifiers_;
  std::vector<Column> columns_;
  std::vector<std::vector<Column>> lists_;
  std::vector<uint32_t> list_of_source_;
};

struct RecordPlace {
  uint64_t source;
  uint64_t line;
};

// Fits a record's timestamp and place into its fragment's version and position, such that of the
// records with one row and timestamp, the one to keep sorts first.
class RecordOrder {
 public:
  static constexpr int kLineBits = 40;
  static constexpr size_t kMaxSources = size_t{1} << (63 - kLineBits);

  RecordOrder(int64_t job_timestamp, OnDuplicate on_duplicate)
      : job_timestamp_(job_timestamp),
        flip_(on_duplicate == OnDuplicate::kLast ? UINT64_MAX >> 1 : 0) {}

  int64_t job_timestamp() const { return job_timestamp_; }

  // The job's own timestamp becomes zero, which takes one byte.
  uint64_t VersionOf(int64_t timestamp) const { return timestamp ^ job_timestamp_; }
  int64_t TimestampOf(uint64_t version) const {
    return static_cast<int64_t>(version) ^ job_timestamp_;
  }

  uint64_t PositionOf(RecordPlace place) const {
    return (place.source << kLineBits | place.line) ^ flip_;
  }
  RecordPlace PlaceOf(uint64_t position) const {
    position ^= flip_;
    return {position >> kLineBits, position & ((uint64_t{1} << kLineBits) - 1)};
  }

 private:
  int64_t job_timestamp_;
  uint64_t flip_;
};

// The first byte of the sort key of the target's own rows.
inline constexpr uint8_t kDataTable = 0;

inline std::string SortKeyOf(std::string_view row, uint8_t table = kDataTable) {
  return std::string(1, static_cast<char>(table)).append(row);
}
inline PaddedView RowOf(Fragment fragment) { return fragment.key().Skip(sizeof(kDataTable)); }

}  // namespace hbulk
