#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <utility>

#include "job/scan_pass.h"

namespace hbulk {

// Each costs memory in every batch and in a Parquet footer, and few readers cope with more.
inline constexpr size_t kMaxColumns = 4096;

// The columns that a pass came upon, by family and qualifier, and what it saw in them.
struct Survey {
  struct Column {
    bool is_text = true;
  };

  Column key;
  std::map<std::pair<std::string, std::string>, Column> columns;
};

// Looks at values only with `check_text`, and finds no columns with `keys_only`. Fails if there are
// more than kMaxColumns columns.
Result<Survey> SurveyColumns(ScanPass& pass, bool check_text, bool keys_only = false);

}  // namespace hbulk
