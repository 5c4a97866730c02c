#include <algorithm>
#include <array>

#include "sources/file_defaults.h"
#include "sources/file_table.h"
#include "sources/hive/serdes.h"
#include "sources/line_encoding.h"
#include "sources/line_scan.h"

namespace firesteel::core::hive_files {
namespace {

constexpr ErrorClass kNeedsTable{"_LEGACY_ERROR_TEMP_1229", "42000", ErrorKind::kAnalysis};

std::vector<Option> WithDefaults(const std::vector<Option>& options, const Settings& settings) {
  static const auto kSparkDefaults = std::to_array<Option>({{"mode", "PERMISSIVE"}});
  return WithFileDefaults(options, kSparkDefaults, settings);
}

/// With Hive's name for the character set as the usual one.
OptionMap LineOptionsOf(const std::vector<Option>& given) {
  OptionMap options(given);
  if (const auto encoding = options.Find("serialization.encoding")) options.Set("encoding", *encoding);
  return options;
}

class TextScan final : public FileSource {
 public:
  TextScan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context)
      : read_(read),
        context_(context),
        options_(ParseTextOptions(read.options)),
        wanted_{read.schema, {ordinals.begin(), ordinals.end()}, options_, context.settings()},
        line_options_(ParseLineOptions(LineOptionsOf(read.options), /*is_whole_file=*/false)),
        morsels_(LineMorsels(read.files, line_options_, context)) {}

  const FileMorsels& morsels() const override { return morsels_; }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(const TextScan& scan) : scan_(scan), lines_(scan.read_.files, scan.line_options_, scan.context_) {}

    void Read(size_t morsel, const BatchCallback& emit) override {
      const FileMorsels::Morsel place = scan_.morsels_[morsel];
      uint64_t header_left = place.piece == 0 ? scan_.options_.header_lines : 0;
      lines_.Read(place, [&](const Lines& lines) {
        if (lines.OffsetOf(0) == 0) CheckIsText(lines);
        const size_t skipped = std::min<uint64_t>(header_left, lines.texts.size());
        header_left -= skipped;
        const BudgetVector<std::string_view> records = scan_.RecordsAmong(lines.texts.subspan(skipped));
        if (records.empty()) return Flow::kMore;
        Batch rows = scan_.Decode({lines.file, lines.window, records});
        return rows.size() == 0 ? Flow::kMore : emit(std::move(rows));
      });
      if (header_left > 0 && scan_.morsels_.CountIn(place.file) > 1) {
        Fail(kUnsupportedFeature, "The header lines of {} take more than 256 KiB.", scan_.read_.files[place.file].path);
      }
    }

   private:
    const TextScan& scan_;
    LineReader lines_;
  };

  static void CheckIsText(const Lines& lines) {
    if (!lines.texts.front().starts_with("SEQ\6") && !lines.texts.front().starts_with("RCF\1")) return;
    Fail(kUnsupportedFeature, "{} is a SEQUENCEFILE or an RCFILE. Convert it to Parquet or ORC.", lines.file.path());
  }

  /// Hive gives a row of NULLs for an empty line. Only in a table of one column does such a line stand for a row.
  BudgetVector<std::string_view> RecordsAmong(std::span<const std::string_view> lines) const {
    BudgetVector<std::string_view> records(lines.begin(), lines.end());
    const bool may_be_row = read_.schema.size() == 1 && options_.serde != Serde::kJson;
    if (!may_be_row && options_.mode != ParseMode::kPermissive) std::erase(records, std::string_view());
    return records;
  }

  Batch Decode(const Lines& lines) const {
    const auto decode = options_.serde == Serde::kDelimited ? DecodeDelimited
                        : options_.serde == Serde::kOpenCsv ? DecodeOpenCsv
                                                            : DecodeJsonLines;
    DecodedLines decoded = decode(lines.texts, wanted_);
    Batch rows(std::move(decoded.columns), lines.texts.size());
    if (decoded.misfits.empty() || options_.mode == ParseMode::kPermissive) return rows;
    if (options_.mode == ParseMode::kFailFast) {
      const size_t first = decoded.misfits.front();
      lines.file.FailRecord(lines.OffsetOf(first), lines.texts[first], decoded.cause,
                            "Check the table's columns, ROW FORMAT and skip.header.line.count");
    }
    BudgetVector<uint8_t> fits(rows.size(), 1);
    for (const uint32_t misfit : decoded.misfits) fits[misfit] = 0;
    return rows.Select(Selection::OfFlags(fits.data(), fits.size()));
  }

  const FileRead& read_;
  QueryContext& context_;
  TextOptions options_;
  WantedColumns wanted_;
  LineOptions line_options_;
  FileMorsels morsels_;
};

void Inspect(FileRead& read, bool has_schema, QueryContext& context) {
  constexpr double kUsualFieldBytes = 10;
  if (!has_schema) Fail(kNeedsTable, "Hive's text files do not name their columns. Create a table that lists them.");
  read.options = WithDefaults(read.options, context.settings());
  CheckColumns(read.schema, ParseTextOptions(read.options));
  read.bytes_per_record = kUsualFieldBytes * static_cast<double>(read.schema.size() + 1);
}

std::unique_ptr<FileSource> Scan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context) {
  return std::make_unique<TextScan>(read, ordinals, context);
}

class TextEncoding final : public LineEncoding {
 public:
  TextEncoding(const Schema& schema, const std::vector<Option>& options, Settings settings)
      : LineEncoding(LineOptionsOf(options)),
        row_type_(DataType::Struct(schema)),
        options_(ParseTextOptions(options)),
        settings_(std::move(settings)) {
    CheckColumns(schema, options_);
  }

  std::string PlainExtension() const override { return ""; }

  /// A reader skips these lines, so they must not be rows.
  void EncodeHeader(TextOutput& out) const override {
    std::vector<std::string> names;
    for (const Field& column : row_type_.fields()) names.push_back(column.name);
    std::string header = JoinText(names, options_.separators.substr(0, 1));
    std::erase_if(header, [](char byte) { return byte == '\n' || byte == '\r'; });
    for (uint64_t line = 0; line < options_.header_lines; ++line) out.Append(std::exchange(header, "") + separator());
  }

  void Encode(const Batch& batch, TextOutput& out) const override {
    const Vector rows = Vector::Struct(row_type_, batch.size(), {}, batch.columns());
    const VectorReader<StringRef> lines(options_.serde == Serde::kDelimited ? EncodeDelimited(rows, options_, settings_)
                                        : options_.serde == Serde::kOpenCsv ? EncodeOpenCsv(rows, options_)
                                                                            : EncodeJsonLines(rows, settings_));
    for (size_t row = 0; row < batch.size(); ++row) {
      out.Append(lines[row].view());
      out.Append(separator());
    }
  }

 private:
  DataType row_type_;
  TextOptions options_;
  Settings settings_;
};

std::unique_ptr<FileEncoding> Prepare(const Schema& schema, const std::vector<Option>& options,
                                      const Settings& settings) {
  return std::make_unique<TextEncoding>(schema, WithDefaults(options, settings), settings);
}

const FileFormat kReading("hive", Inspect, Scan);
const DataSinkFormat kWriting("hive", Prepare);

}  // namespace
}  // namespace firesteel::core::hive_files
