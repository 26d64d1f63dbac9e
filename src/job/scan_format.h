#pragma once

#include <string_view>

#include "base/status.h"
#include "hbulk/scan.h"

namespace hbulk {

enum class ScanFormat { kCells, kCsv, kJsonl, kParquet, kArrow };

// Also the extension of its files.
std::string_view NameOf(ScanFormat format);

inline bool IsColumnar(ScanFormat format) { return format >= ScanFormat::kParquet; }

// The format that the options name or imply. Fails, as kUsage, if it cannot show what they ask for.
Result<ScanFormat> ChooseFormat(const ScanOptions& options, bool is_phoenix);

}  // namespace hbulk
