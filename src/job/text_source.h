#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/budget.h"
#include "hbulk/import.h"
#include "job/field_mapping.h"
#include "job/rejects.h"
#include "job/schema.h"
#include "sort/sorter.h"
#include "text/text_reader.h"

namespace hbulk {

class PhoenixText;

// Text files as a source of fragments. Every record becomes a fragment, a reject or an error.
class TextSource {
 public:
  // What the target says of columns.
  struct Families {
    std::string sole;
    std::function<Status(const std::string& family)> check;  // Never called twice at once.
  };

  // The references must outlive this object, as must `phoenix`, which is null for a plain table.
  TextSource(const ImportOptions& options, const std::vector<TextFile>& files, const Budget& budget,
             RecordOrder order, Families families, const PhoenixText* phoenix, JobMonitor& monitor);

  // Without `rejects`, the input's first bad record is the error.
  Status ReadInto(Sorter& sorter, Rejects* rejects);

  // These need ReadInto().
  uint64_t records_read() const { return records_read_; }
  bool has_tags() const;
  bool has_timestamps() const;
  Schema MakeSchema() const;

  // Reads a record again, for a message. Empty if its file cannot be.
  std::optional<std::string> RecordAt(RecordPlace place) const;

 private:
  class Worker;

  TextReader::Options ReaderOptions() const;
  Status UseHeader(size_t file, const Record& header, uint64_t line);
  Result<const FieldMapping*> MappingFor(const std::vector<std::string>& names);

  const ImportOptions& options_;
  const std::vector<TextFile>& files_;
  const Budget& budget_;
  RecordOrder order_;
  Families families_;
  const PhoenixText* phoenix_;
  JobMonitor& monitor_;
  bool check_utf8_;

  std::mutex mutex_;
  std::map<std::vector<std::string>, FieldMapping> mappings_;  // By header.
  std::vector<const FieldMapping*> file_mappings_;
  std::atomic<uint64_t> records_read_ = 0;
};

}  // namespace hbulk
