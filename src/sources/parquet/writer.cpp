#include <arrow/io/interfaces.h>
#include <arrow/util/compression.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/page_index.h>
#include <parquet/schema.h>

#include <algorithm>

#include "base/spark_version.h"
#include "formats/type_json.h"
#include "sources/folder_commit.h"
#include "sources/module_support.h"
#include "sources/parquet/chunk_writer.h"
#include "sources/parquet/format.h"
#include "sources/parquet/library.h"
#include "sources/parquet/shredding.h"
#include "sources/parquet/write_schema.h"

namespace firesteel::core::parquet_files {
namespace {

/// Row groups are what readers share among their threads.
constexpr int64_t kMostRowsInGroup = int64_t{1} << 20U;

struct Codec {
  std::string_view name;
  pq::Compression::type type;
  std::string_view extension;
};

constexpr Codec kCodecs[] = {
    {"none", pq::Compression::UNCOMPRESSED, ""},        {"uncompressed", pq::Compression::UNCOMPRESSED, ""},
    {"snappy", pq::Compression::SNAPPY, ".snappy"},     {"gzip", pq::Compression::GZIP, ".gz"},
    {"brotli", pq::Compression::BROTLI, ".br"},         {"zstd", pq::Compression::ZSTD, ".zstd"},
    {"lz4", pq::Compression::LZ4_HADOOP, ".lz4hadoop"}, {"lz4_raw", pq::Compression::LZ4, ".lz4raw"},
};

class FileStream final : public arrow::io::OutputStream {
 public:
  explicit FileStream(OutputFile& file) : file_(file) {}

  arrow::Status Write(const void* bytes, int64_t size) override {
    file_.Write({static_cast<const char*>(bytes), static_cast<size_t>(size)});
    position_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  bool closed() const override { return false; }
  arrow::Status Close() override { return arrow::Status::OK(); }

 private:
  OutputFile& file_;
  int64_t position_ = 0;
};

template <typename Action>
void Writing(const Action& action) {
  try {
    action();
  } catch (const pq::ParquetException& error) {
    FailFromLibrary(error, kWriteFailed, "Cannot write a Parquet file");
  }
}

std::shared_ptr<arrow::KeyValueMetadata> FooterNotes(const Schema& schema, const Calendars& calendars) {
  auto notes = std::make_shared<arrow::KeyValueMetadata>();
  notes->Append(kVersionKey, std::string(kSparkVersion));
  notes->Append(kSchemaKey, TypeToJson(DataType::Struct(schema)));
  if (calendars.datetimes == Calendar::kJulian) notes->Append(kJulianKey, "");
  if (calendars.int96 == Calendar::kJulian) notes->Append(kJulianInt96Key, "");
  if (notes->Contains(kJulianKey) || notes->Contains(kJulianInt96Key)) notes->Append(kTimeZoneKey, calendars.zone.id());
  return notes;
}

class ParquetEncoding final : public FileEncoding {
 public:
  ParquetEncoding(const Schema& schema, WriteOptions options)
      : options_(std::move(options)), codec_(FindCodec("Parquet", kCodecs, options_.codec)) {
    const DataType nullable = DataType::Struct(schema).AsNullable();
    schema_.assign(nullable.fields().begin(), nullable.fields().end());
    Writing([&] { leaves_.Init(ToParquetSchema(schema_, options_)); });
    notes_ = FooterNotes(schema_, options_.calendars);
  }

  std::string Extension() const override { return Format("{}.parquet", codec_.extension); }
  std::unique_ptr<FileEncoder> NewEncoder(OutputFile& file) const override {
    return std::make_unique<Encoder>(*this, file);
  }

 private:
  class Encoder final : public FileEncoder {
   public:
    Encoder(const ParquetEncoding& encoding, OutputFile& file)
        : encoding_(encoding),
          stream_(std::make_shared<FileStream>(file)),
          codec_(pq::GetCodec(encoding.codec_.type)),
          footer_(pq::FileMetaDataBuilder::Make(
              &encoding.leaves_, pq::WriterProperties::Builder().compression(encoding.codec_.type)->build())),
          page_index_(pq::PageIndexBuilder::Make(&encoding.leaves_)) {
      constexpr std::string_view kMagic = "PAR1";
      PARQUET_THROW_NOT_OK(stream_->Write(kMagic.data(), kMagic.size()));
    }

    void Append(const Batch& batch) override {
      Writing([&] {
        for (size_t done = 0; done < batch.size(); done += kBatchRows) {
          AddRows(batch.Slice(done, std::min(kBatchRows, batch.size() - done)));
          if (IsGroupFull()) EndGroup();
        }
      });
    }

    void Finish() override {
      Writing([&] {
        if (group_rows_ > 0) EndGroup();
        page_index_->Finish();
        const pq::PageIndexBuilder::WriteResult places = page_index_->WriteTo(stream_.get());
        footer_->SetIndexLocations(pq::IndexKind::kColumnIndex, places.column_index_locations);
        footer_->SetIndexLocations(pq::IndexKind::kOffsetIndex, places.offset_index_locations);
        pq::WriteFileMetaData(*footer_->Finish(encoding_.notes_), stream_.get());
      });
    }

   private:
    void AddRows(const Batch& batch) {
      for (auto leaf = static_cast<int>(chunks_.size()); leaf < encoding_.leaves_.num_columns(); ++leaf) {
        chunks_.emplace_back(*encoding_.leaves_.Column(leaf), encoding_.options_, codec_.get());
      }
      auto chunk = chunks_.begin();
      const LeafCallback add = [&](const Entries& entries, const Vector& values) { chunk++->Add(entries, values); };
      for (size_t index = 0; index < batch.column_count(); ++index)
        Shred(encoding_.schema_[index], batch.column(index), add);
      group_rows_ += static_cast<int64_t>(batch.size());
    }

    bool IsGroupFull() const {
      uint64_t bytes = 0;
      for (const ChunkWriter& chunk : chunks_) bytes += chunk.Size();
      return group_rows_ >= kMostRowsInGroup || bytes >= encoding_.options_.row_group_bytes;
    }

    void EndGroup() {
      pq::RowGroupMetaDataBuilder& group = *footer_->AppendRowGroup();
      page_index_->AppendRowGroup();
      int64_t bytes = 0;
      for (int leaf = 0; leaf < encoding_.leaves_.num_columns(); ++leaf) {
        pq::ColumnChunkMetaDataBuilder& metadata = *group.NextColumnChunk();
        const bool has_order = metadata.descr()->sort_order() != pq::SortOrder::UNKNOWN;
        const std::unique_ptr<pq::PageWriter> writer = pq::PageWriter::Open(
            stream_, encoding_.codec_.type, &metadata, /*row_group_ordinal=*/-1, /*column_chunk_ordinal=*/-1,
            BudgetPool(),
            /*buffered_row_group=*/false, /*header_encryptor=*/nullptr, /*data_encryptor=*/nullptr,
            /*page_write_checksum_enabled=*/false, has_order ? page_index_->GetColumnIndexBuilder(leaf) : nullptr,
            page_index_->GetOffsetIndexBuilder(leaf));
        bytes += std::move(chunks_[leaf]).WriteTo(*writer, metadata);
      }
      group.set_num_rows(std::exchange(group_rows_, 0));
      group.Finish(bytes);
      chunks_.clear();
    }

    const ParquetEncoding& encoding_;
    std::shared_ptr<FileStream> stream_;
    std::unique_ptr<arrow::util::Codec> codec_;
    std::unique_ptr<pq::FileMetaDataBuilder> footer_;
    std::unique_ptr<pq::PageIndexBuilder> page_index_;
    std::vector<ChunkWriter> chunks_;
    int64_t group_rows_ = 0;
  };

  WriteOptions options_;
  const Codec& codec_;
  Schema schema_;
  pq::SchemaDescriptor leaves_;
  std::shared_ptr<arrow::KeyValueMetadata> notes_;
};

}  // namespace

std::unique_ptr<FileEncoding> PrepareWrite(const Schema& schema, const std::vector<Option>& options,
                                           const Settings& settings) {
  return std::make_unique<ParquetEncoding>(schema, WriteOptions(options, settings));
}

}  // namespace firesteel::core::parquet_files
