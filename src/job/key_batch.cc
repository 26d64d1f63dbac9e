#include "job/key_batch.h"

#include <fmt/format.h>

#include <ranges>

namespace hbulk {
namespace {

// A batch stays in a core's own cache, and its keys within what an Evaluator may make.
constexpr size_t kMaxRecords = 256;
constexpr size_t kMaxBatchFields = 2048;

}  // namespace

KeyBatch::KeyBatch(const FieldMapping& mapping, const RecordMapper& mapper)
    : mapping_(mapping),
      mapper_(mapper),
      evaluator_(*mapping.key_expression),
      inputs_(mapping.key_inputs.size()) {}

std::span<const Record> KeyBatch::Read(Tokenizer& tokenizer) {
  records_.clear();
  fields_.clear();
  for (Record record; records_.size() < kMaxRecords && fields_.size() < kMaxBatchFields &&
                      tokenizer.Next(record);) {
    fields_.append_range(record.fields);
    records_.push_back(record);
  }
  const Field* next = fields_.data();
  for (Record& record : records_) {
    record.fields = {next, record.fields.size()};
    next += record.fields.size();
  }
  GatherInputs();
  keys_ = &evaluator_.Evaluate(inputs_, records_.size());
  return records_;
}

void KeyBatch::GatherInputs() {
  const size_t width = mapping_.names.size();
  for (auto&& [input, field] : std::views::zip(inputs_, mapping_.key_inputs)) {
    input.states.resize(records_.size());
    input.bytes.resize(records_.size());
    for (size_t row = 0; row < records_.size(); ++row) {
      const std::span<const Field> fields = records_[row].fields;
      const bool present = fields.size() == width && !mapper_.IsNull(fields[field]);
      input.states[row] = present ? expr::State::kValue : expr::State::kNull;
      if (present) input.bytes[row] = fields[field].value;
    }
  }
}

Flaw KeyBatch::WhyNoKey(size_t index) const {
  if (keys_->states[index] == expr::State::kNull) return {std::string(kNullKey)};
  return {fmt::format("the row key failed: {}", evaluator_.WhyFailed(index))};
}

}  // namespace hbulk
