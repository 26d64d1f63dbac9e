#include "job/record_mapper.h"

#include <simdutf.h>

#include <algorithm>

#include "base/escape.h"
#include "base/strings.h"
#include "base/timestamp.h"

namespace hbulk {

std::optional<Flaw> FindTextFlaw(const Record& record, bool check_utf8) {
  if (check_utf8 && !simdutf::validate_utf8(record.text.data(), record.text.size())) {
    return Flaw{"the text is not valid UTF-8",
                "Name the file's encoding with --encoding, as in utf-16 or cp1252, or pass "
                "--encoding binary to store its bytes as they are. Pipe a compressed file through "
                "its decompressor."};
  }
  switch (record.fault) {
    case Record::Fault::kUnclosedQuote:
      return Flaw{"a quote is not closed", "If quotes are ordinary text here, pass --quote ''."};
    case Record::Fault::kTextAfterQuote:
      return Flaw{"text follows a closing quote",
                  "If quotes are ordinary text here, pass --quote ''; if a backslash escapes them, "
                  "pass --escape '\\'."};
    case Record::Fault::kNone:
      break;
  }
  return std::nullopt;
}

bool IsBlank(const Record& record) {
  const auto blank = [](const Field& field) {
    return field.bare ? Trim(field.value).empty() : field.value.empty();
  };
  return record.fields.size() <= kMaxFields && std::ranges::all_of(record.fields, blank);
}

Flaw ShapeFlaw(const Record& record, const FieldMapping& mapping) {
  const size_t count = record.fields.size();
  if (count != mapping.names.size()) {
    return {fmt::format("expected {} but found {}{}", Counted(mapping.names.size(), "field"),
                        count > kMaxFields ? "more than " : "", std::min(count, kMaxFields)),
            count == 1 ? "Check --delimiter." : ""};
  }
  const uint32_t index = *std::ranges::find_if(
      mapping.unnamed_fields, [&](uint32_t field) { return !record.fields[field].value.empty(); });
  return {fmt::format("field {} has no name in the header, but holds {}", index + 1,
                      Quoted(record.fields[index].value)),
          "Name it, or pass --header with --columns and skip it there with -."};
}

RecordMapper::RecordMapper(const ImportOptions& options, RecordOrder order)
    : order_(order), nulls_(options.mapping.nulls) {
  if (options.text.null) null_.emplace(*options.text.null);
}

Fragment RecordMapper::Refuse(std::string reason, std::string advice) {
  flaw_ = {std::move(reason), std::move(advice)};
  return {};
}

Fragment RecordMapper::RefuseShape(const Record& record, const FieldMapping& mapping,
                                   PaddedView key) {
  if (!HasShape(record, mapping)) {
    flaw_ = ShapeFlaw(record, mapping);
    return {};
  }
  if (key.size() > kMaxRowSize) {
    return Refuse(
        fmt::format("the row key has {} bytes, more than HBase's {}", key.size(), kMaxRowSize));
  }
  return Refuse(key.empty() ? "the row key is empty" : std::string(kNullKey));
}

void RecordMapper::AddCellsWithCare(const Record& record, const FieldMapping& mapping,
                                    FragmentWriter& writer) {
  RowCell cell;
  for (const uint32_t index : mapping.cell_fields) {
    const Field& field = record.fields[index];
    const bool null = IsNull(field);
    if (null && nulls_ == Nulls::kSkip) {
      writer.AddAbsent();
      continue;
    }
    const CellType type =
        null && nulls_ == Nulls::kDelete ? CellType::kDeleteColumn : CellType::kPut;
    const PaddedView tags = type == CellType::kPut ? tags_.view() : PaddedView();
    const uint8_t flags = (type != cell.type ? cell_flags::kType : 0) |
                          (tags.size() != cell.tags.size() ? cell_flags::kTags : 0);
    cell = {.type = type, .value = null ? PaddedView() : field.value, .tags = tags};
    flags == 0 ? writer.Add(cell.value) : writer.Add(cell, flags);
  }
}

Fragment RecordMapper::Map(const Record& record, const FieldMapping& mapping, RecordPlace place,
                           char* out) {
  if (record.fields.size() != mapping.names.size()) [[unlikely]] {
    return RefuseShape(record, mapping, {});
  }
  const Field& key = record.fields[*mapping.key];
  if (IsNull(key)) [[unlikely]] {
    return RefuseShape(record, mapping, key.value);
  }
  return Map(record, key.value, mapping, place, out);
}

Fragment RecordMapper::Map(const Record& record, PaddedView key, const FieldMapping& mapping,
                           RecordPlace place, char* out) {
  if (!HasShape(record, mapping) || key.empty() || key.size() > kMaxRowSize) [[unlikely]] {
    return RefuseShape(record, mapping, key);
  }
  const Field* const fields = record.fields.data();

  int64_t timestamp = order_.job_timestamp();
  if (mapping.timestamp) {
    const PaddedView text = fields[*mapping.timestamp].value;
    const std::optional<int64_t> parsed = ParseTimestamp(text);
    if (!parsed) {
      return Refuse(fmt::format("column {}: {} is not a timestamp",
                                Quoted(mapping.names[*mapping.timestamp]), Quoted(text)),
                    "A timestamp is epoch milliseconds or ISO 8601, from 1970 on.");
    }
    timestamp = *parsed;
  }

  tags_.Clear();
  if (mapping.ttl && !fields[*mapping.ttl].value.empty() && !IsNull(fields[*mapping.ttl])) {
    const PaddedView text = fields[*mapping.ttl].value;
    const int64_t ttl = ParseInteger<int64_t>(text).value_or(0);
    // HBase adds the two, and a sum that wraps makes the cell expire at once.
    if (ttl <= 0 || ttl > kLatestTimestamp - timestamp) {
      return Refuse(fmt::format("{} is not a TTL", Quoted(text)),
                    "A TTL is a positive number of milliseconds, or empty for none.");
    }
    AppendTtlTag(tags_, ttl);
  }

  FragmentWriter writer(out, kDataTable, key, order_.VersionOf(timestamp),
                        order_.PositionOf(place));
  if (null_ || !tags_.empty()) {
    FragmentWriter careful = writer;  // Lets `writer` stay in registers below.
    AddCellsWithCare(record, mapping, careful);
    return careful.Finish();
  }
  for (const uint32_t index : mapping.cell_fields) writer.Add(fields[index].value);
  return writer.Finish();
}

}  // namespace hbulk
