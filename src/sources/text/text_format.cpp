#include <array>

#include "plan/data_sink.h"
#include "sources/file_defaults.h"
#include "sources/file_table.h"
#include "sources/line_encoding.h"
#include "sources/line_scan.h"

// The format `text`: one STRING column, with a row for each line.
namespace firesteel::core {
namespace {

constexpr ErrorClass kNotOneColumn{"_LEGACY_ERROR_TEMP_1290", "42000", ErrorKind::kAnalysis};

void CheckSchema(const Schema& schema) {
  if (schema.size() != 1) {
    Fail(kNotOneColumn, "Text data source supports only a single column, and you have {} columns.", schema.size());
  }
  if (!schema.front().type.Is(TypeId::kString)) FailUnsupportedColumn("text", schema.front());
}

LineOptions ParseOptions(const FileRead& read) {
  const OptionMap options(read.options);
  return ParseLineOptions(options, options.FindBoolean("wholetext").value_or(false));
}

class TextScan final : public FileSource {
 public:
  TextScan(const FileRead& read, bool wants_text, QueryContext& context)
      : read_(read),
        context_(context),
        wants_text_(wants_text),
        options_(ParseOptions(read)),
        morsels_(LineMorsels(read.files, options_, context)) {
    options_.requires_utf8 &= wants_text;
  }

  const FileMorsels& morsels() const override { return morsels_; }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(const TextScan& scan)
        : morsels_(scan.morsels_),
          lines_(scan.read_.files, scan.options_, scan.context_),
          wants_text_(scan.wants_text_) {}

    void Read(size_t morsel, const BatchCallback& emit) override {
      lines_.Read(morsels_[morsel], [&](const Lines& lines) {
        return emit(Batch(wants_text_ ? std::vector{lines.ToStrings()} : std::vector<Vector>(), lines.texts.size()));
      });
    }

   private:
    const FileMorsels& morsels_;
    LineReader lines_;
    bool wants_text_;
  };

  const FileRead& read_;
  QueryContext& context_;
  bool wants_text_;
  LineOptions options_;
  FileMorsels morsels_;
};

void InspectText(FileRead& read, bool has_schema, QueryContext& context) {
  constexpr double kUsualLineBytes = 80;
  static const auto kSparkDefaults = std::to_array<Option>({{"mode", "PERMISSIVE"}});
  read.options = WithFileDefaults(read.options, kSparkDefaults, context.settings());
  ParseOptions(read);
  if (!has_schema) read.schema = {{"value", TypeId::kString}};
  CheckSchema(read.schema);
  read.bytes_per_record = kUsualLineBytes;
}

std::unique_ptr<FileSource> ScanText(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context) {
  return std::make_unique<TextScan>(read, !ordinals.empty(), context);
}

class TextEncoding final : public LineEncoding {
 public:
  using LineEncoding::LineEncoding;

  std::string PlainExtension() const override { return ".txt"; }

  void Encode(const Batch& batch, TextOutput& out) const override {
    const VectorReader<StringRef> texts(batch.column(0));
    for (size_t row = 0; row < batch.size(); ++row) {
      if (!texts.IsNull(row)) out.Append(texts[row].view());
      out.Append(separator());
    }
  }
};

std::unique_ptr<FileEncoding> PrepareText(const Schema& schema, const std::vector<Option>& options,
                                          const Settings& /*settings*/) {
  CheckSchema(schema);
  const OptionMap given(options);
  // Spark would convert only the line separator.
  for (const std::string_view key : {"encoding", "charset"}) {
    if (!IsUtf8(given.Find(key).value_or("UTF-8"))) given.Refuse(key);
  }
  return std::make_unique<TextEncoding>(given);
}

const FileFormat kReading("text", InspectText, ScanText);
const DataSinkFormat kWriting("text", PrepareText);

}  // namespace
}  // namespace firesteel::core
