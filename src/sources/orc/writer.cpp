#include "base/spark_version.h"
#include "formats/option_map.h"
#include "sources/folder_commit.h"
#include "sources/module_support.h"
#include "sources/orc/batch_filler.h"
#include "sources/orc/format.h"
#include "sources/orc/library.h"
#include "sources/orc/types.h"

namespace firesteel::core::orc_files {
namespace {

struct Codec {
  std::string_view name;
  orc::CompressionKind kind;
  std::string_view extension;
};

constexpr Codec kCodecs[] = {
    {"none", orc::CompressionKind_NONE, ""},
    {"uncompressed", orc::CompressionKind_NONE, ""},
    {"snappy", orc::CompressionKind_SNAPPY, ".snappy"},
    {"zlib", orc::CompressionKind_ZLIB, ".zlib"},
    {"zstd", orc::CompressionKind_ZSTD, ".zstd"},
    {"lz4", orc::CompressionKind_LZ4, ".lz4"},
};

class FileOutput final : public orc::OutputStream {
 public:
  explicit FileOutput(OutputFile& file) : file_(file) {}

  uint64_t getLength() const override { return length_; }
  uint64_t getNaturalWriteSize() const override { return uint64_t{256} << 10U; }
  const std::string& getName() const override { return name_; }
  void close() override {}

  void write(const void* bytes, size_t size) override {
    file_.Write({static_cast<const char*>(bytes), size});
    length_ += size;
  }

 private:
  OutputFile& file_;
  uint64_t length_ = 0;
  std::string name_;
};

template <typename Action>
void Writing(const Action& action) {
  try {
    action();
  } catch (const QueryError&) {
    throw;
  } catch (const std::exception& error) {
    Fail(kWriteFailed, "Cannot write an ORC file: {}", error.what());
  }
}

class Encoder final : public FileEncoder {
 public:
  Encoder(const Schema& schema, const orc::WriterOptions& options, OutputFile& file)
      : type_(ToOrcType(schema)), output_(file), zone_(TimeZone::Named(SystemTimeZoneId())) {
    Writing([&] {
      writer_ = orc::createWriter(*type_, &output_, options);
      writer_->addUserMetadata(kVersionKey, std::string(kSparkVersion));
      rows_ = writer_->createRowBatch(1);
    });
  }

  void Append(const Batch& batch) override {
    Writing([&] {
      BatchFiller filler(zone_);
      auto& rows = dynamic_cast<orc::StructVectorBatch&>(*rows_);
      rows.resize(batch.size());
      rows.numElements = batch.size();
      std::fill_n(rows.notNull.data(), batch.size(), 1);
      for (size_t index = 0; index < batch.column_count(); ++index)
        filler.Fill(batch.column(index), *rows.fields[index]);
      writer_->add(rows);
    });
  }

  void Finish() override {
    Writing([&] { writer_->close(); });
  }

 private:
  std::unique_ptr<orc::Type> type_;
  FileOutput output_;
  TimeZone zone_;
  std::unique_ptr<orc::Writer> writer_;
  std::unique_ptr<orc::ColumnVectorBatch> rows_;
};

class OrcEncoding final : public FileEncoding {
 public:
  OrcEncoding(Schema schema, const OptionMap& given, const Codec& codec) : schema_(std::move(schema)), codec_(codec) {
    constexpr uint64_t kStripeBytes = uint64_t{16} << 20U;  // Stripes are what readers share among their threads.
    constexpr double kMostDistinctShareForDictionary = 0.8;
    ToOrcType(schema_);  // Throws for a type that ORC cannot hold.
    options_.setMemoryPool(&BudgetPool()).setUseTightNumericVector(true).setTimezoneName(SystemTimeZoneId());
    options_.setCompression(codec.kind).setDictionaryKeySizeThreshold(kMostDistinctShareForDictionary);
    options_.setStripeSize(given.FindCount("orc.stripe.size").value_or(kStripeBytes));
    options_.setRowIndexStride(given.FindCount("orc.row.index.stride").value_or(options_.getRowIndexStride()));
  }

  std::string Extension() const override { return Format("{}.orc", codec_.extension); }
  std::unique_ptr<FileEncoder> NewEncoder(OutputFile& file) const override {
    return std::make_unique<Encoder>(schema_, options_, file);
  }

 private:
  Schema schema_;
  const Codec& codec_;
  orc::WriterOptions options_;
};

}  // namespace

std::unique_ptr<FileEncoding> PrepareWrite(const Schema& schema, const std::vector<Option>& options,
                                           const Settings& settings) {
  const OptionMap given(options);
  given.Refuse("orc.encrypt");
  given.Refuse("orc.mask");
  given.Refuse("orc.proleptic.gregorian", "false");
  const std::string usual_codec = SettingText(settings, "spark.sql.orc.compression.codec", "zstd");
  const std::string codec = AsciiLower(given.Find("compression", "orc.compress").value_or(usual_codec));
  return std::make_unique<OrcEncoding>(schema, given, FindCodec(kFormat, kCodecs, codec));
}

}  // namespace firesteel::core::orc_files
