// Writes the format `xml`: a root element, with an element for each row.
#include "formats/xml/document.h"
#include "functions/xml/record_writer.h"
#include "sources/line_encoding.h"
#include "sources/xml/row_finder.h"

namespace firesteel::core::xml {
namespace {

class XmlEncoding final : public LineEncoding {
 public:
  XmlEncoding(const Schema& schema, const OptionMap& options, const Settings& settings)
      : LineEncoding(options),
        type_(DataType::Struct(schema)),
        writer_(options, settings, /*depth=*/1),
        root_tag_(options.Find("rootTag").value_or("ROWS")),
        declaration_(options.Find("declaration").value_or(R"(version="1.0" encoding="UTF-8" standalone="yes")")) {
    if (declaration_.starts_with('<') || declaration_.ends_with('>')) {
      FailInvalidOption("declaration", declaration_, "text without angle brackets");
    }
    if (Document().Parse(Format("<{}/>", root_tag_), Document::Use::kRecord)) {
      FailInvalidOption("rootTag", root_tag_, "the name of an element, and perhaps attributes");
    }
  }

  std::string PlainExtension() const override { return ".xml"; }

  void EncodeHeader(TextOutput& out) const override {
    if (!declaration_.empty()) out.Append(Format("<?xml {}?>\n", declaration_));
    out.Append(Format("<{}>\n", root_tag_));
  }

  void Encode(const Batch& batch, TextOutput& out) const override {
    const VectorReader<StringRef> records(
        writer_.Write(Vector::Struct(type_, batch.size(), {}, batch.columns()), "\n"));
    for (size_t row = 0; row < batch.size(); ++row) {
      out.Append(writer_.indent());
      out.Append(records[row].view());
    }
  }

  void EncodeFooter(TextOutput& out) const override {
    out.Append(Format("</{}>", root_tag_.substr(0, root_tag_.find(' '))));
  }

 private:
  DataType type_;
  RecordWriter writer_;
  std::string root_tag_;
  std::string declaration_;
};

std::unique_ptr<FileEncoding> PrepareXml(const Schema& schema, const std::vector<Option>& options,
                                         const Settings& settings) {
  const OptionMap by_name(options);
  RequireRowTag(by_name);
  by_name.Refuse("singleVariantColumn");
  return std::make_unique<XmlEncoding>(schema, by_name, settings);
}

const DataSinkFormat kWriting("xml", PrepareXml);

}  // namespace
}  // namespace firesteel::core::xml
