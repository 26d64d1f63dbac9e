#pragma once

#include <vector>

#include "fs/location.h"
#include "hbulk/import.h"
#include "text/text_reader.h"

namespace hbulk {

// The files that an import's inputs stand for, in input order, each with its dialect.
Result<std::vector<TextFile>> FindTextFiles(const ImportOptions& options, Resolver& resolver);

}  // namespace hbulk
