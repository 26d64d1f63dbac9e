#pragma once

#include <optional>
#include <span>
#include <vector>

#include "expr/expression.h"
#include "job/field_mapping.h"
#include "job/record_mapper.h"
#include "text/tokenizer.h"

namespace hbulk {

// Reads records some hundreds at a time, and computes their keys together. Not thread-safe.
class KeyBatch {
 public:
  // `mapping` has a key expression. Both references must outlive this object.
  KeyBatch(const FieldMapping& mapping, const RecordMapper& mapper);

  const FieldMapping& mapping() const { return mapping_; }

  // Empty when no record is left. Valid until the next call.
  std::span<const Record> Read(Tokenizer& tokenizer);

  // Of the record at that index. Null if it has none.
  const PaddedView* KeyOf(size_t index) const {
    return keys_->states[index] == expr::State::kValue ? &keys_->bytes[index] : nullptr;
  }
  Flaw WhyNoKey(size_t index) const;

 private:
  void GatherInputs();

  const FieldMapping& mapping_;
  const RecordMapper& mapper_;
  expr::Evaluator evaluator_;
  std::vector<Record> records_;
  std::vector<Field> fields_;
  std::vector<expr::Values> inputs_;
  const expr::Values* keys_ = nullptr;
};

}  // namespace hbulk
