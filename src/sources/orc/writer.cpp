#include <algorithm>
#include <limits>

#include "base/spark_version.h"
#include "formats/option_map.h"
#include "sources/calendars.h"
#include "sources/module_support.h"
#include "sources/orc/column_writer.h"
#include "sources/orc/format.h"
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

constexpr std::string_view kMagic = "ORC";

namespace footer_field {
enum Field : uint8_t {
  kHeaderBytes = 1,
  kContentBytes,
  kStripe,
  kType,
  kNote,
  kRows,
  kStatistics,
  kGroupRows,
  kWriter,
  kCalendar = 11,
  kSoftware
};
}  // namespace footer_field

namespace stripe_field {
enum Field : uint8_t { kStream = 1, kEncoding, kTimeZone };
}  // namespace stripe_field

struct Layout {
  orc::CompressionKind compression;
  uint64_t stripe_bytes;
  uint64_t group_rows;  ///< 0 for no row index.
};

Message PairMessage(std::string_view key, std::string_view value) { return Message().Text(1, key).Text(2, value); }

/// Adds `type` and its parts to a footer, in the order of their ids.
void AddTypes(const orc::Type& type, Message& footer) {
  enum Field : uint8_t { kKind = 1, kParts, kFieldName, kPrecision = 5, kScale, kAttribute };
  Message noted;
  std::vector<uint64_t> parts;
  for (uint64_t part = 0; part < type.getSubtypeCount(); ++part) {
    parts.push_back(type.getSubtype(part)->getColumnId());
    if (type.getKind() == orc::STRUCT) noted.Text(kFieldName, type.getFieldName(part));
  }
  noted.Number(kKind, type.getKind()).Numbers(kParts, parts);
  if (type.getKind() == orc::DECIMAL) noted.Number(kPrecision, type.getPrecision()).Number(kScale, type.getScale());
  for (const std::string& key : type.getAttributeKeys()) {
    noted.Nest(kAttribute, PairMessage(key, type.getAttributeValue(key)));
  }
  footer.Nest(footer_field::kType, noted);
  for (uint64_t part = 0; part < type.getSubtypeCount(); ++part) AddTypes(*type.getSubtype(part), footer);
}

class Encoder final : public FileEncoder {
 public:
  Encoder(const Schema& schema, const Layout& layout, OutputFile& file)
      : layout_(layout),
        file_(file),
        row_type_(DataType::Struct(schema)),
        stored_type_(ToOrcType(schema)),
        compressor_(layout.compression),
        root_(row_type_, *stored_type_, compressor_) {
    root_.ListColumns(columns_);
    Write(kMagic);
  }

  void Append(const Batch& batch) override {
    const uint64_t most_in_group = HasIndex() ? layout_.group_rows : std::numeric_limits<uint64_t>::max();
    for (size_t done = 0; done < batch.size();) {
      const auto rows = std::min<uint64_t>({kBatchRows, batch.size() - done, most_in_group - group_rows_});
      AddRows(batch.Slice(done, rows));
      done += rows;
      if (group_rows_ == most_in_group) EndGroup();
      if (IsStripeFull()) EndStripe();
    }
  }

  void Finish() override {
    if (stripe_rows_ > 0) EndStripe();
    CompleteFooter();
    const uint64_t metadata_bytes = WriteCompressed(metadata_);
    WritePostscript(metadata_bytes, WriteCompressed(footer_));
  }

 private:
  bool HasIndex() const { return layout_.group_rows > 0; }

  void AddRows(const Batch& batch) {
    if (group_rows_ == 0) std::ranges::for_each(columns_, &ColumnWriter::StartGroup);
    std::vector<Vector> fields;
    for (size_t index = 0; index < batch.column_count(); ++index) fields.push_back(batch.column(index));
    root_.Add(Vector::Struct(row_type_, batch.size(), {}, std::move(fields)));
    group_rows_ += batch.size();
    stripe_rows_ += batch.size();
  }

  void EndGroup() {
    std::ranges::for_each(columns_, &ColumnWriter::EndGroup);
    group_rows_ = 0;
  }

  bool IsStripeFull() const {
    uint64_t bytes = 0;
    for (const ColumnWriter* column : columns_) bytes += column->Size();
    return bytes >= layout_.stripe_bytes;
  }

  void EndStripe() {
    enum Field : uint8_t { kOffset = 1, kIndexBytes, kDataBytes, kFooterBytes, kRows };
    if (group_rows_ > 0) EndGroup();
    std::vector<ColumnStripe> parts;
    for (ColumnWriter* column : columns_) parts.push_back(column->EndStripe());
    Message place;
    Message stripe_footer;
    place.Number(kOffset, offset_).Number(kRows, stripe_rows_);
    place.Number(kIndexBytes, HasIndex() ? WriteStreams(parts, &ColumnStripe::index, stripe_footer) : 0);
    place.Number(kDataBytes, WriteStreams(parts, &ColumnStripe::data, stripe_footer));
    Message statistics;
    for (const ColumnStripe& part : parts) {
      stripe_footer.Nest(stripe_field::kEncoding, part.encoding);
      statistics.Nest(kOnlyField, part.statistics);
    }
    stripe_footer.Text(stripe_field::kTimeZone, SystemTimeZoneId());
    footer_.Nest(footer_field::kStripe, place.Number(kFooterBytes, WriteCompressed(stripe_footer)));
    metadata_.Nest(kOnlyField, statistics);
    rows_ += std::exchange(stripe_rows_, 0);
  }

  /// Lists them in `stripe_footer`, and gives their size.
  uint64_t WriteStreams(std::span<const ColumnStripe> parts, Streams ColumnStripe::* area, Message& stripe_footer) {
    enum Field : uint8_t { kKind = 1, kColumn, kBytes };
    const uint64_t start = offset_;
    for (size_t column = 0; column < parts.size(); ++column) {
      for (const std::unique_ptr<Stream>& stream : parts[column].*area) {
        Message listed;
        listed.Number(kKind, stream->kind()).Number(kColumn, column).Number(kBytes, Write(*stream));
        stripe_footer.Nest(stripe_field::kStream, listed);
      }
    }
    return offset_ - start;
  }

  void CompleteFooter() {
    constexpr uint64_t kJulianCalendar = 1;
    // Readers know a few writers by number. These files follow the conventions of Apache's C++ one.
    footer_.Number(footer_field::kWriter, orc::ORC_CPP_WRITER).Text(footer_field::kSoftware, "Firesteel");
    footer_.Number(footer_field::kHeaderBytes, kMagic.size()).Number(footer_field::kContentBytes, offset_);
    footer_.Number(footer_field::kRows, rows_).Number(footer_field::kGroupRows, layout_.group_rows);
    footer_.Number(footer_field::kCalendar, kJulianCalendar);
    footer_.Nest(footer_field::kNote, PairMessage(kVersionKey, kSparkVersion));
    AddTypes(*stored_type_, footer_);
    for (const ColumnWriter* column : columns_) footer_.Nest(footer_field::kStatistics, column->FileStatistics());
  }

  void WritePostscript(uint64_t metadata_bytes, uint64_t footer_bytes) {
    enum Field : uint8_t { kFooterBytes = 1, kCompression, kChunkSize, kVersion, kMetadataBytes, kWriterVersion };
    constexpr uint32_t kMagicField = 8000;
    constexpr uint64_t kVersionOne[] = {0, 12};
    Message postscript;
    postscript.Number(kFooterBytes, footer_bytes).Number(kCompression, layout_.compression);
    postscript.Number(kChunkSize, kChunkBytes).Numbers(kVersion, kVersionOne).Number(kMetadataBytes, metadata_bytes);
    postscript.Number(kWriterVersion, orc::WriterVersion_ORC_135).Text(kMagicField, kMagic);
    Write(postscript.bytes() + static_cast<char>(postscript.bytes().size()));
  }

  uint64_t WriteCompressed(const Message& message) {
    Stream stream(orc::StreamKind_DATA, compressor_);
    stream.Append(message.bytes());
    stream.Finish();
    return Write(stream);
  }

  uint64_t Write(const Stream& finished) {
    for (const Buffer& chunk : finished.chunks()) Write({chunk.data(), chunk.size()});
    return finished.Size();
  }

  void Write(std::string_view bytes) {
    file_.Write(bytes);
    offset_ += bytes.size();
  }

  Layout layout_;
  OutputFile& file_;
  DataType row_type_;
  std::unique_ptr<orc::Type> stored_type_;
  ChunkCompressor compressor_;
  ColumnWriter root_;
  std::vector<ColumnWriter*> columns_;  ///< By id.
  Message metadata_;                    ///< The statistics of each stripe.
  Message footer_;
  uint64_t offset_ = 0;
  uint64_t group_rows_ = 0;
  uint64_t stripe_rows_ = 0;
  uint64_t rows_ = 0;  ///< Of the stripes that are written.
};

class OrcEncoding final : public FileEncoding {
 public:
  OrcEncoding(Schema schema, const OptionMap& given, const Codec& codec) : schema_(std::move(schema)), codec_(codec) {
    constexpr uint64_t kStripeBytes = uint64_t{16} << 20U;  // Stripes are what readers share among their threads.
    constexpr uint64_t kGroupRows = 10'000;
    constexpr uint64_t kMostGroupRows = std::numeric_limits<int32_t>::max();
    ToOrcType(schema_);  // Throws for a type that ORC cannot hold.
    layout_ = {.compression = codec.kind,
               .stripe_bytes = given.FindCount("orc.stripe.size").value_or(kStripeBytes),
               .group_rows = std::min(given.FindCount("orc.row.index.stride").value_or(kGroupRows), kMostGroupRows)};
  }

  std::string Extension() const override { return Format("{}.orc", codec_.extension); }
  std::unique_ptr<FileEncoder> NewEncoder(OutputFile& file) const override {
    return std::make_unique<Encoder>(schema_, layout_, file);
  }

 private:
  Schema schema_;
  const Codec& codec_;
  Layout layout_{};
};

}  // namespace

std::unique_ptr<FileEncoding> PrepareWrite(const Schema& schema, const std::vector<Option>& options,
                                           const Settings& settings) {
  const OptionMap given(options);
  RefuseHadoopSetting("orc.encrypt", options, settings);
  RefuseHadoopSetting("orc.mask", options, settings);
  given.Refuse("orc.proleptic.gregorian", "false");
  const std::string usual_codec = SettingText(settings, "spark.sql.orc.compression.codec", "zstd");
  const std::string codec = AsciiLower(given.Find("compression", "orc.compress").value_or(usual_codec));
  return std::make_unique<OrcEncoding>(schema, given, FindCodec(kFormat, kCodecs, codec));
}

}  // namespace firesteel::core::orc_files
