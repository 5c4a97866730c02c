#include <map>
#include <random>

#include "base/spark_version.h"
#include "sources/avro/codecs.h"
#include "sources/avro/container.h"
#include "sources/avro/encoder.h"
#include "sources/avro/format.h"
#include "sources/folder_commit.h"

namespace firesteel::core::avro_files {
namespace {

constexpr size_t kBlockBytes = size_t{64} << 10U;
/// Rows may take no bytes.
constexpr int64_t kMostRowsInBlock = int64_t{1} << 16U;

struct Codec {
  std::string_view name;
  std::string_view stored_name;
  std::string_view extension;
};

constexpr Codec kCodecs[] = {{"uncompressed", "null", ""},
                             {"bzip2", "bzip2", ".bzip2"},
                             {"deflate", "deflate", ".deflate"},
                             {"snappy", "snappy", ".snappy"},
                             {"zstandard", "zstandard", ".zstandard"}};

std::string SchemaText(const Schema& schema, const OptionMap& options) {
  if (std::optional<std::string> given = options.Find("avroSchema")) return *std::move(given);
  return ToAvroSchema(schema, options.Find("recordName").value_or("topLevelRecord"),
                      options.Find("recordNamespace").value_or(""));
}

std::string RandomMarker() {
  std::random_device random;
  std::string marker;
  while (marker.size() < kMarkerBytes) marker.push_back(static_cast<char>(random()));
  return marker;
}

class AvroEncoding final : public FileEncoding {
 public:
  AvroEncoding(const Schema& schema, const OptionMap& options, const Codec& codec, const Settings& settings)
      : codec_(codec),
        calendar_(FindCalendar("avro", {}, "datetimeRebaseMode", "Write", settings)),
        zone_(SessionTimeZone(settings)),
        notes_{{kSchemaKey, SchemaText(schema, options)},
               {kCodecKey, std::string(codec.stored_name)},
               {kVersionKey, std::string(kSparkVersion)}},
        record_(ParseGivenSchema(notes_.at(kSchemaKey))),
        row_type_(DataType::Struct(schema)),
        rows_(record_, row_type_, "the row", settings.Get(kCaseSensitive)) {
    if (calendar_ == Calendar::kJulian) notes_.insert({{kJulianKey, ""}, {kTimeZoneKey, zone_.id()}});
  }

  std::string Extension() const override { return Format("{}.avro", codec_.extension); }
  std::unique_ptr<FileEncoder> NewEncoder(OutputFile& file) const override {
    return std::make_unique<Encoder>(*this, file);
  }

 private:
  class Encoder final : public FileEncoder {
   public:
    Encoder(const AvroEncoding& encoding, OutputFile& file)
        : encoding_(encoding), file_(file), codec_(NewBlockCodec(encoding.codec_.stored_name)) {
      ByteWriter header;
      header.Append(kMagic);
      header.Long(static_cast<int64_t>(encoding.notes_.size()));
      for (const auto& [key, value] : encoding.notes_) {
        header.Bytes(key);
        header.Bytes(value);
      }
      header.Long(0);
      header.Append(marker_);
      file_.Write(header.view());
    }

    void Append(const Batch& batch) override {
      ValueEncoder rows = encoding_.rows_;
      rows.Load(Vector::Struct(encoding_.row_type_, batch.size(), {}, batch.columns()), encoding_.calendar_,
                encoding_.zone_);
      for (size_t row = 0; row < batch.size(); ++row) {
        rows.Encode(row, block_);
        if (++block_rows_ == kMostRowsInBlock || block_.size() >= kBlockBytes) EndBlock();
      }
    }

    void Finish() override {
      if (block_rows_ > 0) EndBlock();
    }

   private:
    void EndBlock() {
      if (block_.size() > kLargestBlock / 2) Fail(kWriteFailed, "A row of an Avro file can have at most 512 MiB.");
      const std::string_view packed = codec_->Compress(block_.view());
      ByteWriter head;
      head.Long(std::exchange(block_rows_, 0));
      head.Long(static_cast<int64_t>(packed.size()));
      for (const std::string_view part : {head.view(), packed, std::string_view(marker_)}) file_.Write(part);
      block_.Clear();
    }

    const AvroEncoding& encoding_;
    OutputFile& file_;
    std::unique_ptr<BlockCodec> codec_;
    std::string marker_ = RandomMarker();
    ByteWriter block_;
    int64_t block_rows_ = 0;
  };

  const Codec& codec_;
  Calendar calendar_;
  TimeZone zone_;
  std::map<std::string, std::string> notes_;
  Node record_;
  DataType row_type_;
  ValueEncoder rows_;
};

}  // namespace

std::unique_ptr<FileEncoding> PrepareWrite(const Schema& schema, const std::vector<Option>& options,
                                           const Settings& settings) {
  const OptionMap given(options);
  given.Refuse("avroSchemaUrl");
  given.Refuse("positionalFieldMatching", "false");
  const std::string usual_codec = SettingText(settings, "spark.sql.avro.compression.codec", "snappy");
  const Codec& codec = FindCodec(kFormat, kCodecs, AsciiLower(given.Find("compression").value_or(usual_codec)));
  return std::make_unique<AvroEncoding>(schema, given, codec, settings);
}

}  // namespace firesteel::core::avro_files
