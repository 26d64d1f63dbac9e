// Between an encoder and a file, each batch travels as: u64 size | the codec's piece | padding to a
// multiple of eight bytes, which Arrow needs in order to read it in place.
#include "output/columnar_format.h"

#include <algorithm>
#include <array>

#include "output/arrow_abi.h"
#include "output/text.h"

namespace hbulk::output {
namespace {

// What libparquet holds for each column of each row group until the file ends; 1.8 KB measured.
constexpr size_t kFooterEntrySize = 2 * kKiB;

size_t Aligned(size_t size) { return (size + 7) / 8 * 8; }

// In the order of ValueType. Decimals are text, as each value has a scale of its own.
constexpr std::array kArrowFormats = {"u", "u", "z", "s", "i", "l", "f", "g", "b", "u"};

// The codec is done with what we lend it before it returns, so there is nothing to free.
template <typename Struct>
void Release(Struct* lent) {
  lent->release = nullptr;
}

template <typename Struct>
std::vector<Struct*> PointersTo(std::vector<Struct>& structs) {
  std::vector<Struct*> pointers;
  pointers.reserve(structs.size());
  for (Struct& each : structs) pointers.push_back(&each);
  return pointers;
}

bool HoldsOnlyText(const Column& column) {
  if (IsAsciiText(column.bytes())) return true;
  for (size_t row = 0; row < column.rows(); ++row) {
    if (!IsText(column[row])) return false;
  }
  return true;
}

template <std::integral T>
void SwapBytes(const Column& column, Buffer& out) {
  char* end = out.Extend(column.rows() * sizeof(T));
  for (size_t row = 0; row < column.rows(); ++row) {
    end = StoreLittle(end, column.Has(row) ? LoadBig<T>(column[row].data()) : T{0});
  }
}

void PackBits(const Column& column, Buffer& out) {
  const size_t size = (column.rows() + 7) / 8;
  char* bits = out.Extend(size);
  std::fill_n(bits, size, 0);
  for (size_t row = 0; row < column.rows(); ++row) {
    if (column.Has(row) && column[row][0] != 0) bits[row / 8] |= static_cast<char>(1 << row % 8);
  }
}

// Absent values take no room in a Column, but do in Arrow.
void FillGaps(const Column& column, size_t width, Buffer& out) {
  for (size_t row = 0; row < column.rows(); ++row) {
    if (column.Has(row)) {
      out.Append(column[row]);
    } else {
      std::fill_n(out.Extend(width), width, 0);
    }
  }
}

// Lends a column as an Arrow array, which lasts until the next call.
class Lender {
 public:
  ArrowArray Lend(Column& column, const ColumnSpec& spec) {
    if (!spec.is_list) return LendValues(column, spec);
    elements_.Clear();
    list_offsets_.assign(1, 0);
    for (size_t row = 0; row < column.rows(); ++row) {
      SplitList(column[row]);
      list_offsets_.push_back(static_cast<int32_t>(elements_.rows()));
    }
    child_ = LendValues(elements_, spec);
    children_[0] = &child_;
    list_buffers_ = {column.Validity(), list_offsets_.data()};
    ArrowArray list = ArrayOf(column, list_buffers_);
    list.n_children = 1;
    list.children = children_.data();
    return list;
  }

 private:
  static ArrowArray ArrayOf(const Column& column, std::span<const void*> buffers) {
    return {.length = static_cast<int64_t>(column.rows()),
            .null_count = static_cast<int64_t>(column.absent()),
            .n_buffers = std::ssize(buffers),
            .buffers = buffers.data(),
            .release = Release};
  }

  void SplitList(PaddedView list) {
    while (!list.empty()) {
      const auto size = LoadBig<int32_t>(list.data());
      list = list.Skip(sizeof(size));
      size < 0 ? elements_.PadTo(elements_.rows() + 1) : elements_.Add(list.First(size));
      list = list.Skip(std::max(size, 0));
    }
  }

  ArrowArray LendValues(Column& column, const ColumnSpec& spec) {
    decoded_.Clear();
    const Column* values = &decoded_;
    const size_t width = WidthOf(spec.type);
    const bool verbatim = spec.type == ValueType::kVerbatim;
    if (width == 1) {
      PackBits(column, decoded_.values());
    } else if (width == 2) {
      SwapBytes<uint16_t>(column, decoded_.values());
    } else if (width == 4) {
      SwapBytes<uint32_t>(column, decoded_.values());
    } else if (width == 8) {
      SwapBytes<uint64_t>(column, decoded_.values());
    } else if (verbatim && column.absent() > 0) {
      FillGaps(column, spec.arrow.width, decoded_.values());
    } else if (spec.type == ValueType::kDecimal) {
      for (size_t row = 0; row < column.rows(); ++row) {
        if (column.Has(row)) AppendNumber(decoded_.values(), spec.type, column[row]);
        decoded_.EndValue();
      }
    } else {
      values = &column;
    }
    buffers_ = {column.Validity(), values->offsets(), values->bytes().data()};
    if (width == 0 && !verbatim) return ArrayOf(column, buffers_);
    buffers_[1] = buffers_[2];
    return ArrayOf(column, std::span(buffers_).first(2));
  }

  Column decoded_;
  std::array<const void*, 3> buffers_{};

  Column elements_;
  std::vector<int32_t> list_offsets_;
  std::array<const void*, 2> list_buffers_{};
  ArrowArray child_{};
  std::array<ArrowArray*, 1> children_{};
};

class ColumnarEncoder final : public RowEncoder {
 public:
  ColumnarEncoder(const RowShape& shape, size_t batch_size, const ColumnarCodec& codec)
      : RowEncoder(shape, batch_size), codec_(codec), lenders_(shape.columns.size()) {}

 private:
  Status Encode(std::span<Column> columns, Buffer& out) override {
    const auto rows = static_cast<int64_t>(columns[0].rows());
    std::vector<ArrowArray> arrays;
    for (size_t i = 0; i < columns.size(); ++i) {
      const ColumnSpec& spec = specs()[i];
      if (spec.type == ValueType::kUndeclared && !HoldsOnlyText(columns[i])) return Unforeseen();
      arrays.push_back(lenders_[i].Lend(columns[i], spec));
    }
    std::vector<ArrowArray*> children = PointersTo(arrays);
    const void* no_validity = nullptr;
    ArrowArray batch{.length = rows,
                     .n_buffers = 1,
                     .n_children = std::ssize(children),
                     .buffers = &no_validity,
                     .children = children.data(),
                     .release = Release};

    out.Extend(sizeof(uint64_t));
    const size_t start = out.size();
    TRY(codec_.Encode(batch, [&out](std::string_view bytes) {
      out.Append(bytes);
      return Status();
    }));
    const uint64_t size = out.size() - start;
    StoreLittle(out.data() + start - sizeof(size), size);
    out.Extend(Aligned(size) - size);
    return {};
  }

  const ColumnarCodec& codec_;
  std::vector<Lender> lenders_;
};

class PieceSplitter final : public FileAssembler {
 public:
  PieceSplitter(std::unique_ptr<FileAssembler> file, size_t max_pieces)
      : file_(std::move(file)), pieces_left_(max_pieces) {}

  Status Append(std::string_view pieces) override {
    while (!pieces.empty()) {
      if (pieces_left_-- == 0) {
        return Fail(ErrorCode::kUnsupported, "a Parquet file's footer would not fit in --memory")
            .Advise("Raise --memory, --select fewer columns, or give --to a directory.");
      }
      const auto size = LoadLittle<uint64_t>(pieces.data());
      TRY(file_->Append(pieces.substr(sizeof(size), size)));
      pieces.remove_prefix(sizeof(size) + Aligned(size));
    }
    return {};
  }

  Status Finish() override { return file_->Finish(); }

 private:
  std::unique_ptr<FileAssembler> file_;
  size_t pieces_left_;
};

class Columnar final : public RowFormat {
 public:
  Columnar(RowShape shape, size_t batch_size, size_t max_batches,
           std::unique_ptr<ColumnarCodec> codec)
      : shape_(std::move(shape)),
        batch_size_(batch_size),
        max_batches_(max_batches),
        codec_(std::move(codec)) {}

  std::unique_ptr<RowEncoder> MakeRowEncoder() const override {
    return std::make_unique<ColumnarEncoder>(shape_, batch_size_, *codec_);
  }

  Result<std::unique_ptr<FileAssembler>> BeginFile(ByteSink file) const override {
    return std::make_unique<PieceSplitter>(TRY(codec_->BeginFile(std::move(file))), max_batches_);
  }

 private:
  RowShape shape_;
  size_t batch_size_;
  size_t max_batches_;  // In a file.
  std::unique_ptr<ColumnarCodec> codec_;
};

}  // namespace

Result<std::unique_ptr<RowFormat>> ColumnarFormat(RowShape shape, ColumnarFactory factory,
                                                  ColumnarCodec::Kind kind, ColumnarBudget budget) {
  std::vector<ArrowSchema> fields(shape.columns.size());
  std::vector<ArrowSchema> elements(shape.columns.size());
  std::vector<ArrowSchema*> lists = PointersTo(elements);
  for (size_t i = 0; i < fields.size(); ++i) {
    const ColumnSpec& spec = shape.columns[i];
    elements[i] = {.format = spec.type == ValueType::kVerbatim
                                 ? spec.arrow.format.c_str()
                                 : kArrowFormats[std::to_underlying(spec.type)],
                   .name = "element",
                   .flags = ARROW_FLAG_NULLABLE,
                   .release = Release};
    fields[i] = {.format = spec.is_list ? "+l" : elements[i].format,
                 .name = spec.name.c_str(),
                 .flags = spec.nullable ? ARROW_FLAG_NULLABLE : 0,
                 .n_children = spec.is_list ? 1 : 0,
                 .children = &lists[i],
                 .release = Release};
  }
  std::vector<ArrowSchema*> children = PointersTo(fields);
  ArrowSchema schema{.format = "+s",
                     .name = "",
                     .n_children = std::ssize(children),
                     .children = children.data(),
                     .release = Release};
  auto codec = TRY(factory(kind, schema));
  const size_t max_batches = kind == ColumnarCodec::Kind::kParquet
                                 ? budget.footer_size / (kFooterEntrySize * shape.columns.size())
                                 : SIZE_MAX;
  return std::make_unique<Columnar>(std::move(shape), budget.batch_size, max_batches,
                                    std::move(codec));
}

}  // namespace hbulk::output
