// Output formats. Threads encode stretches of rows apart, and the bytes are then joined in order.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "base/cell.h"
#include "base/status.h"
#include "hbulk/columnar.h"

namespace hbulk::output {

// One thread's half of a format. After any call, `out` may be taken for a FileAssembler.
class Encoder {
 public:
  virtual ~Encoder() = default;

  // Takes the next cells as SliceScanner yields them, and may hold some back. So they are of one
  // family, and in one row just if their row.data() are equal; a row may span calls.
  virtual Status Append(std::span<const Cell> cells, Buffer& out) = 0;

  // Ends a stretch of whole rows.
  virtual Status Flush(Buffer& out) = 0;

  // Whether it has reached a limit of its own, and ignores further cells.
  virtual bool full() const { return false; }
};

// Thread-safe. It must outlive what it makes.
class Format {
 public:
  virtual ~Format() = default;

  virtual std::unique_ptr<Encoder> MakeEncoder() const = 0;
  virtual Result<std::unique_ptr<FileAssembler>> BeginFile(ByteSink file) const = 0;
};

// For formats whose files are a header and then lines.
Result<std::unique_ptr<FileAssembler>> BeginTextFile(ByteSink file, std::string_view header = "");

}  // namespace hbulk::output
