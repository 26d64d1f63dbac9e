#include "job/comparison.h"

#include <algorithm>
#include <atomic>
#include <ranges>

#include "base/threads.h"
#include "job/cell_comparer.h"

namespace hbulk {
namespace {

using snapshot::RowRange;

// Each slice opens B's files anew, so there are only enough to keep the threads busy to the end.
constexpr size_t kSlicesPerThread = 8;
constexpr uint64_t kMinSliceSize = kMiB;

// Where B is this many times larger than A, and only A's rows count, they are looked up one by one.
constexpr uint64_t kSparse = 64;
constexpr uint64_t kSparseSliceSize = 256 * kKiB;
constexpr size_t kMaxLookups = 16384;

class RowLister final : public CellSink {
 public:
  Status Add(PaddedView row, uint32_t /*family*/, std::span<const RowCell> /*cells*/) override {
    if (!rows.empty() && row < rows.back().stop) return {};
    if (rows.size() < kMaxLookups) rows.push_back({std::string(row)});
    rows.back().stop.assign(row).push_back('\0');
    return {};
  }

  std::vector<RowRange> rows;
};

void Add(Differences::Counts& sum, const Differences::Counts& part) {
  sum.same += part.same;
  sum.changed += part.changed;
  sum.only_in_a += part.only_in_a;
  sum.only_in_b += part.only_in_b;
}

class Comparison {
 public:
  Comparison(std::span<const std::string> families, const ScanInput& b, Comparing mode, bool sparse)
      : families_(families), b_(b), mode_(mode), sparse_(sparse) {}

  Status AddRound(const SortedRows& rows) {
    const uint64_t bytes = rows.distribution.BytesIn(rows.range);
    b_.monitor.BeginPhase(mode_ == Comparing::kPutsOfA ? "verifying" : "comparing",
                          sparse_ ? 2 * bytes : bytes);
    const uint64_t even_size =
        std::max(kMinSliceSize, bytes / (kSlicesPerThread * b_.budget.threads));
    const std::vector<KeyRange> slices =
        rows.distribution.Slice(rows.range, sparse_ ? kSparseSliceSize : even_size);
    std::vector<Differences> parts(slices.size());
    std::atomic<size_t> next = 0;
    TRY(RunWorkers(std::min(b_.budget.threads, slices.size()), [&](size_t) -> Status {
      const std::unique_ptr<RowProducer> producer = rows.make_producer();
      for (size_t i = 0; (i = next++) < slices.size();) {
        Result<Differences> part = CompareSlice(*producer, slices[i]);
        if (!part) next = slices.size();
        parts[i] = TRY(std::move(part));
      }
      return {};
    }));
    for (const Differences& part : parts) {
      Add(found.rows, part.rows);
      Add(found.cells, part.cells);
      found.examples.append_range(part.examples |
                                  std::views::take(kMaxExamples - found.examples.size()));
    }
    return {};
  }

  Differences found;

 private:
  Result<Differences> CompareSlice(RowProducer& producer, const KeyRange& slice) const {
    std::vector<RowRange> ranges = Within(b_.selection.ranges, RowRangeOf(slice));
    if (sparse_) {
      RowLister lister;
      TRY(producer.Produce(slice, lister));
      ranges = snapshot::MergeRanges(std::move(lister.rows));
    }
    const auto reader = TRY(RangeReader::Open(b_, b_.table, std::move(ranges)));
    CellComparer comparer(families_, *reader, mode_);
    TRY(producer.Produce(slice, comparer));
    return comparer.Finish();
  }

  std::span<const std::string> families_;
  const ScanInput& b_;
  Comparing mode_;
  bool sparse_;
};

}  // namespace

Result<Differences> CompareRows(RowSupply& a, std::span<const std::string> families,
                                const ScanInput& b, Comparing mode) {
  const bool sparse = mode == Comparing::kPutsOfA && TRY(ScanPass::Begin(b, ""))->total_bytes() >
                                                         kSparse * a.distribution().BytesIn({});
  Comparison comparison(families, b, mode, sparse);
  TRY(a.ForEachRound(std::bind_front(&Comparison::AddRound, &comparison)));
  return std::move(comparison.found);
}

}  // namespace hbulk
