#include "job/scan_writer.h"

#include <algorithm>

#include "job/turn_queue.h"

namespace hbulk {
namespace {

// Large enough to make a write's fixed cost small, and small enough to stay in the cache.
constexpr size_t kWriteSize = 256 * kKiB;

// In stored bytes. Several parts for each thread let all of them finish at about the same time.
constexpr uint64_t kMinPartSize = 8 * kMiB;
constexpr uint64_t kMaxPartSize = 256 * kMiB;
constexpr size_t kPartsPerThread = 4;

class ScanWriter {
 public:
  ScanWriter(ScanPass& pass, const output::Format& format, ScanTarget& target)
      : pass_(pass), format_(format), target_(target) {}

  // Threads take turns to append to one file.
  Status WriteShared(OutputSizes sizes) {
    Part part = TRY(BeginPart(0));
    TurnQueue<Buffer> queue(1, pass_.threads(),
                            [&part](Turn, Buffer& out, bool) { return part.Take(out); });
    TRY(pass_.Run([&](ScanPass::Reader& reader) {
      const Status status = [&]() -> Status {
        const auto encoder = format_.MakeEncoder();
        Buffer out;
        while (const std::optional<size_t> number = TRY(reader.Claim(sizes.stretch))) {
          const Turn turn{0, *number};
          TRY(EncodeStretch(reader, *encoder, out, [&] {
            return queue.WriteSome(turn, out, /*must=*/out.size() >= sizes.max_held);
          }));
          TRY(queue.Finish(turn, out));
        }
        return {};
      }();
      if (!status) queue.Abort();
      return status;
    }));
    return part.Finish();
  }

  // Each thread writes files of its own.
  Status WriteParts() {
    const uint64_t size = std::clamp(pass_.total_bytes() / (kPartsPerThread * pass_.threads()),
                                     kMinPartSize, kMaxPartSize);
    TRY(pass_.Run([&](ScanPass::Reader& reader) -> Status {
      const auto encoder = format_.MakeEncoder();
      Buffer out;
      while (const std::optional<size_t> number = TRY(reader.Claim(size))) {
        std::optional<Part> part;  // A stretch may have no visible rows.
        const auto write = [&]() -> Status {
          if (!part) part = TRY(BeginPart(*number));
          return part->Take(out);
        };
        TRY(EncodeStretch(reader, *encoder, out, write));
        if (!out.empty()) TRY(write());
        if (part) TRY(part->Finish());
      }
      return {};
    }));
    // Readers learn the columns from a file, even if there are no rows.
    return target_.files() > 0 ? Status() : TRY(BeginPart(0)).Finish();
  }

  uint64_t bytes_written() const { return bytes_written_; }

 private:
  struct Part {
    std::unique_ptr<WritableFile> file;
    std::unique_ptr<FileAssembler> assembler;

    Status Take(Buffer& out) const {
      if (!out.empty()) TRY(assembler->Append(out.view()));
      out.Clear();
      return {};
    }

    Status Finish() const {
      TRY(assembler->Finish());
      return file->Close();
    }
  };

  Result<Part> BeginPart(size_t number) {
    Part part{.file = TRY(target_.CreatePart(number))};
    part.assembler = TRY(format_.BeginFile([this, file = part.file.get()](std::string_view bytes) {
      bytes_written_ += bytes.size();
      return file->Append(bytes);
    }));
    return part;
  }

  // Calls `offer` whenever `out` is worth writing, and leaves the rest there.
  static Status EncodeStretch(ScanPass::Reader& reader, output::Encoder& encoder, Buffer& out,
                              const std::function<Status()>& offer) {
    for (std::span<const Cell> cells; !(cells = TRY(reader.Next())).empty();) {
      TRY(encoder.Append(cells, out));
      if (out.size() >= kWriteSize) TRY(offer());
      if (encoder.full()) reader.Stop();
    }
    return encoder.Flush(out);
  }

  ScanPass& pass_;
  const output::Format& format_;
  ScanTarget& target_;
  std::atomic<uint64_t> bytes_written_ = 0;
};

}  // namespace

Result<uint64_t> WriteScan(ScanPass& pass, const output::Format& format, ScanTarget& target,
                           OutputSizes sizes) {
  TRY(target.Begin());
  ScanWriter writer(pass, format, target);
  TRY(target.is_directory() ? writer.WriteParts() : writer.WriteShared(sizes));
  return writer.bytes_written();
}

}  // namespace hbulk
