#include <algorithm>
#include <array>
#include <cctype>

#include "formats/csv/column_parser.h"
#include "functions/records/csv_encoder.h"
#include "sources/file_defaults.h"
#include "sources/file_table.h"
#include "sources/line_encoding.h"

namespace firesteel::core::csv {
namespace {

class CsvEncoding final : public LineEncoding {
 public:
  CsvEncoding(const Schema& schema, const OptionMap& options, const Settings& settings)
      : LineEncoding(options),
        encoder_(NewRecordEncoder(schema, options, separator(), settings)),
        extension_("." + options.Find("extension").value_or("csv")),
        has_header_(options.FindBoolean("header").value_or(false)) {
    if (extension_.size() == 1 ||
        !std::ranges::all_of(extension_.substr(1), [](unsigned char c) { return std::isalpha(c) != 0; })) {
      FailInvalidOption("extension", extension_.substr(1), "letters");
    }
  }

  std::string PlainExtension() const override { return extension_; }

  void EncodeHeader(TextOutput& out) const override {
    if (has_header_) encoder_->EncodeHeader(out);
  }

  void Encode(const Batch& batch, TextOutput& out) const override { encoder_->Encode(batch, out, {}); }

 private:
  std::unique_ptr<RecordEncoder> encoder_;
  std::string extension_;
  bool has_header_;
};

std::unique_ptr<FileEncoding> PrepareCsv(const Schema& schema, const std::vector<Option>& options,
                                         const Settings& settings) {
  static const auto kSparkDefaults = std::to_array<Option>({{"escape", "\\"},
                                                            {"ignoreLeadingWhiteSpace", "true"},
                                                            {"ignoreTrailingWhiteSpace", "true"},
                                                            {"timestampFormat", "yyyy-MM-dd'T'HH:mm:ss.SSSXXXXX"},
                                                            {"timestampNTZFormat", "yyyy-MM-dd'T'HH:mm:ss.SSS"}});
  for (const Field& field : schema) {
    if (!IsCsvType(field.type)) FailUnsupportedColumn("CSV", field);
  }
  return std::make_unique<CsvEncoding>(schema, OptionMap(WithFileDefaults(options, kSparkDefaults, settings)),
                                       settings);
}

const DataSinkFormat kCsv("csv", PrepareCsv);

}  // namespace
}  // namespace firesteel::core::csv
