#include "job/text_source.h"

#include <simdutf.h>

#include <algorithm>
#include <ranges>
#include <tuple>

#include "base/escape.h"
#include "base/strings.h"
#include "job/key_batch.h"
#include "job/phoenix_text.h"
#include "job/record_mapper.h"
#include "text/byte_search.h"

namespace hbulk {
namespace {

bool IsUtf8(std::string_view encoding) {
  return EqualIgnoringCase(encoding, "utf-8") || EqualIgnoringCase(encoding, "utf8");
}

// As in "user, city". Its records probably have the spaces too, which would end up in keys.
bool IsSpacedOut(const std::vector<std::string>& names) {
  const auto spaced = [](const std::string& name) {
    return name == fmt::format(" {}", Trim(name));
  };
  return names.size() > 1 && names[0] == Trim(names[0]) &&
         std::ranges::all_of(names | std::views::drop(1), spaced);
}

Failure BadRecord(const TextFile& file, uint64_t line, const Record& record, const Flaw& flaw) {
  return Fail(ErrorCode::kBadInput, "{}:{}: {}\n{}", file.name, line, flaw.reason,
              Excerpt(record.text))
      .Advise("{}", flaw.advice);
}

}  // namespace

class alignas(64) TextSource::Worker {
 public:
  Worker(TextSource& source, size_t lane, TextReader& reader, Sorter& sorter, Rejects* rejects)
      : source_(source),
        lane_(lane),
        reader_(reader),
        sorter_(sorter),
        rejects_(rejects),
        max_record_size_(source.budget_.max_record_size),
        tokenizer_(max_record_size_),
        mapper_(source.options_, source.order_) {
    if (source.phoenix_ != nullptr) typed_.emplace(*source.phoenix_, sorter, lane);
  }

  Status Consume(size_t file_index, const TextPiece& piece) {
    const FieldMapping& mapping = *source_.file_mappings_[file_index];
    file_ = file_index;
    first_line_ = piece.first_line;
    suspect_ = source_.check_utf8_ && !simdutf::validate_utf8(piece.text.data(), piece.text.size());
    tokenizer_.Start(source_.files_[file_].dialect, piece.text, /*complete=*/true);
    TRY(typed_ ? MapByType(mapping) : mapping.key ? MapByField(mapping) : MapByExpression(mapping));
    source_.records_read_ += std::exchange(records_, 0);
    return WriteRejects();
  }

 private:
  Status MapByField(const FieldMapping& mapping) {
    for (Record record; tokenizer_.Next(record);) {
      if (NeedsCheck(record) && !TRY(CheckText(record))) continue;
      char* const room = TRY(sorter_.Room(lane_, RecordMapper::MaxFragmentSize(record, mapping)));
      if (const Fragment fragment = mapper_.Map(record, mapping, PlaceOf(record), room)) {
        Keep(fragment);
      } else if (!IsBlank(record)) {
        TRY(Reject(record, mapper_.flaw()));
      }
    }
    return {};
  }

  Status MapByExpression(const FieldMapping& mapping) {
    if (!batch_ || &batch_->mapping() != &mapping) batch_.emplace(mapping, mapper_);
    for (std::span<const Record> records; !(records = batch_->Read(tokenizer_)).empty();) {
      for (size_t i = 0; i < records.size(); ++i) {
        const Record& record = records[i];
        if ((NeedsCheck(record) && !TRY(CheckText(record))) || IsBlank(record)) continue;
        const PaddedView* found = batch_->KeyOf(i);
        if (found == nullptr && record.fields.size() == mapping.names.size()) [[unlikely]] {
          TRY(Reject(record, batch_->WhyNoKey(i)));
          continue;
        }
        const PaddedView key = found != nullptr ? *found : PaddedView();
        char* const room = TRY(sorter_.Room(lane_, RecordMapper::MaxFragmentSize(record, mapping) +
                                                       std::min(key.size(), kMaxRowSize)));
        if (const Fragment fragment = mapper_.Map(record, key, mapping, PlaceOf(record), room)) {
          Keep(fragment);
        } else {
          TRY(Reject(record, mapper_.flaw()));
        }
      }
    }
    return {};
  }

  Status MapByType(const FieldMapping& mapping) {
    for (Record record; tokenizer_.Next(record);) {
      if ((NeedsCheck(record) && !TRY(CheckText(record))) || IsBlank(record)) continue;
      if (TRY(typed_->Add(record, mapping, PlaceOf(record)))) {
        ++records_;
      } else {
        TRY(Reject(record, typed_->flaw()));
      }
    }
    return {};
  }

  RecordPlace PlaceOf(const Record& record) const { return {file_, first_line_ + record.line}; }

  bool NeedsCheck(const Record& record) const {
    return suspect_ || record.fault != Record::Fault::kNone ||
           record.text.size() > max_record_size_;
  }

  // False if the record was rejected.
  [[gnu::cold]] Result<bool> CheckText(const Record& record) {
    if (record.text.size() > max_record_size_) {
      TRY(reader_.AwaitTurn(lane_));
      return RecordTooLong(source_.files_[file_].name, PlaceOf(record).line, record.text,
                           max_record_size_);
    }
    const std::optional<Flaw> flaw = FindTextFlaw(record, suspect_);
    if (flaw) TRY(Reject(record, *flaw));
    return !flaw;
  }

  void Keep(Fragment fragment) {
    sorter_.Commit(lane_, fragment);
    ++records_;
  }

  [[gnu::cold]] Status Reject(const Record& record, const Flaw& flaw) {
    const TextFile& file = source_.files_[file_];
    const uint64_t line = PlaceOf(record).line;
    ++records_;
    if (rejects_ == nullptr) {
      TRY(reader_.AwaitTurn(lane_));
      return BadRecord(file, line, record, flaw)
          .Advise("{}{}Fix the record, or pass --rejects FILE to set such records aside.",
                  flaw.advice, flaw.advice.empty() ? "" : "\n");
    }
    Rejects::AppendRow(rejected_rows_, file.name, line, flaw.reason, record.text);
    ++rejected_;
    return rejected_rows_.size() >= 256 * kKiB ? WriteRejects() : Status();
  }

  // Taking turns keeps the file in input order, and needs no lock.
  Status WriteRejects() {
    if (rejected_ == 0) return {};
    TRY(reader_.AwaitTurn(lane_));
    TRY(rejects_->Write(rejected_rows_.view(), std::exchange(rejected_, 0)));
    rejected_rows_.Clear();
    return {};
  }

  TextSource& source_;
  size_t lane_;
  TextReader& reader_;
  Sorter& sorter_;
  Rejects* rejects_;
  size_t max_record_size_;
  Tokenizer tokenizer_;
  RecordMapper mapper_;
  std::optional<KeyBatch> batch_;
  std::optional<PhoenixText::Mapper> typed_;
  Buffer rejected_rows_;
  uint64_t rejected_ = 0;

  // Of the current piece.
  size_t file_ = 0;
  uint64_t first_line_ = 0;
  bool suspect_ = false;  // Some of it is not UTF-8.
  uint64_t records_ = 0;  // Blank ones do not count.
};

TextSource::TextSource(const ImportOptions& options, const std::vector<TextFile>& files,
                       const Budget& budget, RecordOrder order, Families families,
                       const PhoenixText* phoenix, JobMonitor& monitor)
    : options_(options),
      files_(files),
      budget_(budget),
      order_(order),
      families_(std::move(families)),
      phoenix_(phoenix),
      monitor_(monitor),
      check_utf8_(IsUtf8(options.text.encoding)),
      file_mappings_(files.size()) {}

TextReader::Options TextSource::ReaderOptions() const {
  const bool as_is = check_utf8_ || EqualIgnoringCase(options_.text.encoding, "binary");
  return {.threads = budget_.threads,
          .max_chunk_size = budget_.work_size / 8,
          .max_record_size = budget_.max_record_size,
          .skip_lines = options_.text.skip_lines,
          .encoding = as_is ? "" : options_.text.encoding};
}

Result<const FieldMapping*> TextSource::MappingFor(const std::vector<std::string>& names) {
  if (names.size() > kMaxFields) {
    return Fail(ErrorCode::kBadInput, "there are more columns than the limit of {}", kMaxFields);
  }
  const std::scoped_lock lock(mutex_);
  if (const auto known = mappings_.find(names); known != mappings_.end()) return &known->second;
  FieldMapping mapping =
      TRY(phoenix_ != nullptr ? phoenix_->MapNames(names)
                              : FieldMapping::Make(names, options_.mapping, families_.sole));
  std::string_view checked;
  for (const ColumnName& column : mapping.columns) {
    if (std::exchange(checked, column.family) != column.family) TRY(families_.check(column.family));
  }
  return &mappings_.emplace(names, std::move(mapping)).first->second;
}

Status TextSource::UseHeader(size_t file, const Record& header, uint64_t line) {
  if (const std::optional<Flaw> flaw = FindTextFlaw(header, check_utf8_)) {
    return BadRecord(files_[file], line, header, *flaw);
  }
  if (!options_.mapping.columns.empty()) return {};
  std::vector<std::string> names;
  for (const Field& field : header.fields) names.emplace_back(field.value);
  if (!options_.text.delimiter && IsSpacedOut(names)) {
    const std::string delimiter = ToBinary(files_[file].dialect.delimiter);
    return BadRecord(files_[file], line, header,
                     {"a space follows each delimiter",
                      fmt::format("Pass --delimiter '{0} ' if values have it too, or --delimiter "
                                  "'{0}' to store their spaces.",
                                  delimiter)});
  }
  Result<const FieldMapping*> mapping = MappingFor(names);
  if (!mapping) {
    // The same command may be right for another file.
    if (mapping.error().code == ErrorCode::kUsage) mapping.error().code = ErrorCode::kBadInput;
    return Failure(mapping.error()).At("{}:{}", files_[file].name, line);
  }
  file_mappings_[file] = *mapping;
  return {};
}

Status TextSource::ReadInto(Sorter& sorter, Rejects* rejects) {
  const std::string& columns = options_.mapping.columns;
  TextReader::Options reading = ReaderOptions();
  if (options_.text.header.value_or(columns.empty())) {
    reading.header = std::bind_front(&TextSource::UseHeader, this);
  } else if (columns.empty()) {
    return Fail(ErrorCode::kUsage, "without a header, the fields have no names")
        .Advise("Name them with --columns, as in {}.",
                phoenix_ != nullptr ? "ID,NAME" : "HBASE_ROW_KEY,cf:a");
  }
  if (!columns.empty()) {
    const auto mapping = MappingFor(std::ranges::to<std::vector<std::string>>(Split(columns, ',')));
    if (!mapping && mapping.error().message.starts_with("--key:")) return Failure(mapping.error());
    if (!mapping) return Failure(mapping.error()).At("--columns");
    std::ranges::fill(file_mappings_, *mapping);
  }

  TextReader reader(files_, std::move(reading), monitor_);
  std::vector<Worker> workers;
  workers.reserve(budget_.threads);
  for (size_t lane = 0; lane < budget_.threads; ++lane) {
    workers.emplace_back(*this, lane, reader, sorter, rejects);
  }
  TRY(reader.Run([&](size_t worker, size_t file, const TextPiece& piece) {
    return workers[worker].Consume(file, piece);
  }));
  return rejects != nullptr ? rejects->Finish(records_read_) : Status();
}

bool TextSource::has_tags() const {
  return std::ranges::any_of(mappings_ | std::views::values,
                             [](const FieldMapping& mapping) { return mapping.ttl.has_value(); });
}

bool TextSource::has_timestamps() const {
  return std::ranges::any_of(mappings_ | std::views::values, [](const FieldMapping& mapping) {
    return mapping.timestamp.has_value();
  });
}

Schema TextSource::MakeSchema() const {
  std::vector<std::vector<ColumnName>> lists;
  std::map<const FieldMapping*, uint32_t> list_of_mapping;
  for (const FieldMapping& mapping : mappings_ | std::views::values) {
    list_of_mapping[&mapping] = static_cast<uint32_t>(lists.size());
    lists.push_back(mapping.columns);
  }
  std::vector<uint32_t> list_of_file;
  list_of_file.reserve(files_.size());
  for (const FieldMapping* mapping : file_mappings_)
    list_of_file.push_back(list_of_mapping[mapping]);
  return {lists, std::move(list_of_file)};
}

std::optional<std::string> TextSource::RecordAt(RecordPlace place) const {
  const std::vector<TextFile> file = {files_[place.source]};
  if (file[0].is_pipe) return std::nullopt;
  TextReader::Options reading = ReaderOptions();
  reading.threads = 1;
  Tokenizer tokenizer(budget_.max_record_size);
  std::optional<std::string> text;
  const auto search = [&](size_t, size_t, const TextPiece& piece) -> Status {
    if (piece.first_line + CountLineEnds(piece.text) < place.line) return {};
    tokenizer.Start(file[0].dialect, piece.text, /*complete=*/true);
    for (Record record; !text && tokenizer.Next(record);) {
      if (piece.first_line + record.line == place.line) text = record.text;
    }
    return text ? Fail(ErrorCode::kCancelled, "found") : Status();
  };
  std::ignore = TextReader(file, reading, monitor_).Run(search);
  return text;
}

}  // namespace hbulk
