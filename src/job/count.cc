#include "hbulk/count.h"

#include <atomic>
#include <utility>

#include "base/budget.h"
#include "job/scan_pass.h"
#include "job/short_crc.h"
#include "job/source.h"

namespace hbulk {
namespace {

// Takes what one call to a scanner returned.
uint64_t SumOfCrcs(std::span<const Cell> cells) {
  uint64_t sum = 0;
  const char* row = nullptr;
  ShortCrc shared;
  for (const Cell& cell : cells) {
    if (std::exchange(row, cell.row.data()) != cell.row.data()) {
      shared = ShortCrc().With(cell.row).With(cell.family);
    }
    sum += shared.With(cell.qualifier).With(cell.value).value();
  }
  return sum;
}

}  // namespace

Result<CountReport> Count(const CountOptions& options, JobMonitor& monitor) {
  const Budget budget = TRY(Budget::Make(options.memory, options.threads));
  Resolver resolver(TRY(Configuration::Load(options.source.cluster)),
                    Throttle::Make(options.bandwidth, monitor));
  const std::unique_ptr<Source> source = TRY(Source::Open(options.source, resolver, monitor));
  const ScanInput input = TRY(ScanInput::Make(
      options.selection, source->files(),
      {.memory = budget.threads * budget.sort_size, .threads = budget.threads}, resolver, monitor));
  const std::unique_ptr<ScanPass> pass = TRY(ScanPass::Begin(input, "reading"));

  std::atomic<uint64_t> checksum = 0;
  TRY(pass->Run([&](ScanPass::Reader& reader) -> Status {
    uint64_t sum = 0;
    while (TRY(reader.Claim(0))) {
      for (std::span<const Cell> cells; !(cells = TRY(reader.Next())).empty();) {
        if (options.checksum) sum += SumOfCrcs(cells);
      }
    }
    checksum += sum;
    return {};
  }));
  return CountReport{.source = source->Describe(),
                     .rows = pass->rows(),
                     .cells = pass->cells(),
                     .checksum = checksum,
                     .bytes_read = pass->bytes_read()};
}

}  // namespace hbulk
