// libparquet writes a file from one thread. To use them all, each batch is encoded as a whole
// Parquet file of one row group:
//
//   "PAR1" | column chunks | footer | u32 size of the footer | "PAR1"
//
// Chunks hold no offsets, so they are copied to the real file as they are. Only their entries in
// the footer need to be moved.
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/file_writer.h>
#include <parquet/metadata.h>
#include <parquet/statistics.h>

#include "arrow/codecs.h"
#include "arrow/sink_stream.h"

namespace hbulk::columnar {
namespace {

constexpr std::string_view kMagic = "PAR1";

// A page is compressed while it is still in the cache.
constexpr int64_t kPageSize = 256 * kKiB;

// A column of mostly distinct values gives up its dictionary after a few thousand of them.
constexpr int64_t kMaxDictionarySize = 64 * kKiB;

using Properties = std::shared_ptr<parquet::WriterProperties>;

// Minimums and maximums of strings are slow to find, and prune little unless they are sorted.
Properties MakeProperties(const arrow::Schema& schema) {
  parquet::WriterProperties::Builder builder;
  builder.compression(parquet::Compression::SNAPPY)
      ->data_pagesize(kPageSize)
      ->dictionary_pagesize_limit(kMaxDictionarySize)
      ->max_row_group_length(INT64_MAX)
      ->disable_write_page_index()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->disable_statistics();
  for (const auto& field : schema.fields()) {
    // Only keys, and their parts, cannot be NULL.
    if (!field->nullable() && field->name() == "key") builder.disable_dictionary(field->name());
    if (!field->nullable() || arrow::is_fixed_width(field->type()->id())) {
      builder.enable_statistics(field->name());
    }
  }
  return builder.build();
}

void CopyChunkEntry(const parquet::ColumnChunkMetaData& from, int64_t shift,
                    parquet::ColumnChunkMetaDataBuilder& to) {
  if (const auto statistics = from.statistics()) to.SetStatistics(statistics->Encode());
  std::map<parquet::Encoding::type, int32_t> dictionary_pages;
  std::map<parquet::Encoding::type, int32_t> data_pages;
  for (const parquet::PageEncodingStats& pages : from.encoding_stats()) {
    const bool is_dictionary = pages.page_type == parquet::PageType::DICTIONARY_PAGE;
    (is_dictionary ? dictionary_pages : data_pages)[pages.encoding] = pages.count;
  }
  const bool has_dictionary = from.has_dictionary_page();
  to.Finish(from.num_values(), has_dictionary ? from.dictionary_page_offset() + shift : 0,
            /*index_page_offset=*/-1, from.data_page_offset() + shift, from.total_compressed_size(),
            from.total_uncompressed_size(), has_dictionary,
            /*dictionary_fallback=*/has_dictionary && data_pages.contains(parquet::Encoding::PLAIN),
            dictionary_pages, data_pages);
}

class ParquetFile final : public FileAssembler {
 public:
  ParquetFile(const parquet::SchemaDescriptor& schema, const Properties& properties, ByteSink file)
      : footer_(parquet::FileMetaDataBuilder::Make(&schema, properties)), out_(std::move(file)) {}

  Status Begin() {
    return out_.Run([&] { return out_.Write(kMagic); });
  }

  Status Append(std::string_view piece) override {
    return out_.Run([&] {
      piece.remove_suffix(sizeof(uint32_t) + kMagic.size());
      auto footer_size = LoadLittle<uint32_t>(piece.end());
      piece.remove_suffix(footer_size);
      const auto footer = parquet::FileMetaData::Make(piece.end(), &footer_size);
      const int64_t shift = *out_.Tell() - std::ssize(kMagic);
      const auto from = footer->RowGroup(0);
      parquet::RowGroupMetaDataBuilder& to = *footer_->AppendRowGroup();
      for (int i = 0; i < from->num_columns(); ++i) {
        CopyChunkEntry(*from->ColumnChunk(i), shift, *to.NextColumnChunk());
      }
      to.set_num_rows(from->num_rows());
      to.Finish(from->total_byte_size());
      return out_.Write(piece.substr(kMagic.size()));
    });
  }

  Status Finish() override {
    return out_.Run([&] {
      parquet::WriteFileMetaData(*footer_->Finish(), &out_);
      return arrow::Status::OK();
    });
  }

 private:
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  SinkStream out_;
};

class Parquet final : public ColumnarCodec {
 public:
  explicit Parquet(std::shared_ptr<arrow::Schema> schema)
      : schema_(std::move(schema)), properties_(MakeProperties(*schema_)) {}

  Status Prepare() {
    return CallArrow([&] {
      return parquet::arrow::ToParquetSchema(schema_.get(), *properties_, &parquet_schema_);
    });
  }

  Status Encode(ArrowArray& lent, const ByteSink& piece) const override {
    const auto out = std::make_shared<SinkStream>(piece);
    return out->Run([&] {
      ARROW_ASSIGN_OR_RAISE(const auto batch, arrow::ImportRecordBatch(&lent, schema_));
      ARROW_ASSIGN_OR_RAISE(
          const auto writer,
          parquet::arrow::FileWriter::Open(*schema_, properties_->memory_pool(), out, properties_));
      ARROW_RETURN_NOT_OK(writer->NewRowGroup());
      for (const auto& column : batch->columns()) {
        ARROW_RETURN_NOT_OK(writer->WriteColumnChunk(*column));
      }
      return writer->Close();
    });
  }

  Result<std::unique_ptr<FileAssembler>> BeginFile(ByteSink file) const override {
    auto assembler = std::make_unique<ParquetFile>(*parquet_schema_, properties_, std::move(file));
    TRY(assembler->Begin());
    return assembler;
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  Properties properties_;
  std::shared_ptr<parquet::SchemaDescriptor> parquet_schema_;
};

}  // namespace

Result<std::unique_ptr<ColumnarCodec>> ParquetCodec(std::shared_ptr<arrow::Schema> schema) {
  auto codec = std::make_unique<Parquet>(std::move(schema));
  TRY(codec->Prepare());
  return codec;
}

}  // namespace hbulk::columnar
