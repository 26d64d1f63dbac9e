#include "job/stored_supply.h"

#include <array>

#include "job/range_reader.h"

namespace hbulk {

class StoredSupply::Producer final : public RowProducer {
 public:
  explicit Producer(StoredSupply& supply) : supply_(supply), input_(supply.input_) {}

  Status Produce(const KeyRange& range, CellSink& sink) override {
    const snapshot::RowRange rows = RowRangeOf(range);
    const snapshot::TableFiles files = supply_.index_->FilesFor(rows);
    const auto reader =
        TRY(RangeReader::Open(input_, files, Within(input_.selection.ranges, rows)));
    const uint64_t size = supply_.distribution().BytesIn(range);
    uint64_t reported = 0;
    for (std::span<const Cell> cells; !(cells = TRY(reader->Next())).empty();) {
      TRY(Pass(cells, sink));
      if (const uint64_t done = std::min(size, reader->bytes_read()); done > reported) {
        input_.monitor.Advance(done - std::exchange(reported, done));
      }
    }
    input_.monitor.Advance(size - reported);
    supply_.bytes_read_ += reader->bytes_read();
    counts_.rows += reader->rows();
    counts_.records_written = counts_.rows;
    return {};
  }

  RowCounts counts() const override { return counts_; }

 private:
  Status Pass(std::span<const Cell> cells, CellSink& sink) {
    const TableDescriptor& table = input_.table.descriptor;
    const auto family =
        static_cast<uint32_t>(table.FindFamily(cells[0].family) - table.families.data());
    counts_.cells += cells.size();
    size_t count = 0;
    for (size_t i = 0; i < cells.size(); ++i) {
      row_[count++] = cells[i];
      if (count == row_.size() || i + 1 == cells.size() ||
          cells[i + 1].row.data() != cells[i].row.data()) {
        TRY(sink.Add(cells[i].row, family, std::span(row_).first(std::exchange(count, 0))));
      }
    }
    return {};
  }

  StoredSupply& supply_;
  const ScanInput& input_;
  RowCounts counts_;
  std::array<RowCell, 64> row_;
};

Status StoredSupply::ForEachRound(const Use& use) {
  return use({.distribution = distribution(),
              .seek_cost = index_->seek_cost(),
              .make_producer = [this] { return std::make_unique<Producer>(*this); }});
}

}  // namespace hbulk
