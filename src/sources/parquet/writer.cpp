#include <arrow/io/interfaces.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>
#include <parquet/schema.h>

#include <algorithm>

#include "base/hash.h"
#include "base/spark_version.h"
#include "column/key_encoder.h"
#include "formats/option_map.h"
#include "formats/type_json.h"
#include "sources/folder_commit.h"
#include "sources/module_support.h"
#include "sources/parquet/format.h"
#include "sources/parquet/leaf_writer.h"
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

/// Hadoop cannot read the LZ4 frames that the library makes of large pages, so both names stand for plain LZ4.
constexpr Codec kCodecs[] = {
    {"none", pq::Compression::UNCOMPRESSED, ""},    {"uncompressed", pq::Compression::UNCOMPRESSED, ""},
    {"snappy", pq::Compression::SNAPPY, ".snappy"}, {"gzip", pq::Compression::GZIP, ".gz"},
    {"brotli", pq::Compression::BROTLI, ".br"},     {"zstd", pq::Compression::ZSTD, ".zstd"},
    {"lz4", pq::Compression::LZ4, ".lz4raw"},       {"lz4_raw", pq::Compression::LZ4, ".lz4raw"},
};

/// Once closed it drops what it is given: the library finishes a file in its destructor, also after a failure.
class FileStream final : public arrow::io::OutputStream {
 public:
  explicit FileStream(OutputFile& file) : file_(&file) {}

  arrow::Status Write(const void* bytes, int64_t size) override {
    if (file_ != nullptr) file_->Write({static_cast<const char*>(bytes), static_cast<size_t>(size)});
    position_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  bool closed() const override { return file_ == nullptr; }
  arrow::Status Close() override {
    file_ = nullptr;
    return arrow::Status::OK();
  }

 private:
  OutputFile* file_;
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

/// The library would fill a dictionary with a megabyte of such values before it gave up.
bool AreNearlyAllDistinct(const Vector& values) {
  constexpr size_t kLeastValues = 500;
  constexpr size_t kValuesForEachRepeat = 100;
  if (values.size() < kLeastValues || values.type().Is(TypeId::kNull)) return false;
  const EncodedKeys keys({&values, 1}, values.size());
  std::vector<uint64_t> hashes(keys.size());
  for (size_t row = 0; row < keys.size(); ++row) hashes[row] = HashBytes(keys[row]);
  std::ranges::sort(hashes);
  return std::ranges::unique(hashes).size() * kValuesForEachRepeat < values.size();
}

/// `first_values` has some values of each leaf, or none.
std::shared_ptr<pq::WriterProperties> PropertiesOf(const std::shared_ptr<pq::schema::GroupNode>& layout,
                                                   const WriteOptions& options, const Codec& codec,
                                                   std::span<const Vector> first_values) {
  pq::WriterProperties::Builder builder;
  builder.memory_pool(BudgetPool())->compression(codec.type)->enable_write_page_index();
  builder.data_pagesize(static_cast<int64_t>(options.page_bytes));
  if (!options.uses_dictionaries) builder.disable_dictionary();
  pq::SchemaDescriptor leaves;
  leaves.Init(layout);
  for (int index = 0; index < leaves.num_columns(); ++index) {
    const pq::ColumnDescriptor& leaf = *leaves.Column(index);
    if (!first_values.empty() && AreNearlyAllDistinct(first_values[index])) builder.disable_dictionary(leaf.path());
    // The library's bounds leave NaN out. Spark counts it as the greatest number, and would skip the rows that have it.
    if (leaf.physical_type() == pq::Type::FLOAT || leaf.physical_type() == pq::Type::DOUBLE) {
      builder.disable_statistics(leaf.path());
    }
  }
  return builder.build();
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
    Writing([&] { layout_ = ToParquetSchema(schema_, options_); });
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
        : encoding_(encoding), stream_(std::make_shared<FileStream>(file)) {}
    ~Encoder() override { std::ignore = stream_->Close(); }

    void Append(const Batch& batch) override {
      Writing([&] {
        if (writer_ == nullptr) Open(batch);
        if (group_ == nullptr || IsGroupFull()) group_ = writer_->AppendBufferedRowGroup();
        int leaf = 0;
        for (size_t index = 0; index < batch.column_count(); ++index) {
          Shred(encoding_.schema_[index], batch.column(index), [&](const Entries& entries, const Vector& values) {
            WriteLeaf(*group_->column(leaf++), entries, values, encoding_.options_.calendars);
          });
        }
      });
    }

    void Finish() override {
      Writing([&] {
        if (writer_ == nullptr) Open(Batch());
        writer_->Close();
      });
    }

   private:
    void Open(const Batch& first) {
      std::vector<Vector> leaves;
      for (size_t index = 0; index < first.column_count(); ++index) {
        Shred(encoding_.schema_[index], first.column(index),
              [&](const Entries& /*entries*/, const Vector& values) { leaves.push_back(values); });
      }
      const auto properties = PropertiesOf(encoding_.layout_, encoding_.options_, encoding_.codec_, leaves);
      writer_ = pq::ParquetFileWriter::Open(stream_, encoding_.layout_, properties, encoding_.notes_);
    }

    bool IsGroupFull() const {
      const auto bytes =
          static_cast<uint64_t>(group_->total_compressed_bytes() + group_->total_compressed_bytes_written());
      return group_->num_rows() >= kMostRowsInGroup || bytes >= encoding_.options_.row_group_bytes;
    }

    const ParquetEncoding& encoding_;
    std::shared_ptr<FileStream> stream_;
    std::unique_ptr<pq::ParquetFileWriter> writer_;
    pq::RowGroupWriter* group_ = nullptr;
  };

  WriteOptions options_;
  const Codec& codec_;
  Schema schema_;
  std::shared_ptr<pq::schema::GroupNode> layout_;
  std::shared_ptr<arrow::KeyValueMetadata> notes_;
};

}  // namespace

std::unique_ptr<FileEncoding> PrepareWrite(const Schema& schema, const std::vector<Option>& options,
                                           const Settings& settings) {
  return std::make_unique<ParquetEncoding>(schema, WriteOptions(options, settings));
}

}  // namespace firesteel::core::parquet_files
