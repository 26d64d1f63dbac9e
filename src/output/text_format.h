#pragma once

#include "output/column.h"
#include "output/row_encoder.h"
#include "output/text_field.h"

namespace hbulk::output {

// A line for each row: CSV under a header, or a JSON object.
std::unique_ptr<RowFormat> TextFormat(RowShape shape, TextStyle style);

}  // namespace hbulk::output
