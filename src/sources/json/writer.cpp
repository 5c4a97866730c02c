// Writes the format `json`: an object on each line.
#include "functions/json/spark_style.h"
#include "sources/line_encoding.h"

namespace firesteel::core::json {
namespace {

class JsonEncoding final : public LineEncoding {
 public:
  JsonEncoding(const Schema& schema, const OptionMap& options, const Settings& settings)
      : LineEncoding(options), type_(DataType::Struct(schema)), encoder_(type_, SparkJsonStyle(options, settings)) {}

  std::string PlainExtension() const override { return ".json"; }

  void Encode(const Batch& batch, TextOutput& out) const override {
    JsonEncoder encoder = encoder_;
    encoder.Load(Vector::Struct(type_, batch.size(), {}, batch.columns()));
    encoder.AppendRecords(separator(), out);
  }

 private:
  DataType type_;
  JsonEncoder encoder_;  ///< Each batch gets a copy, since an encoder belongs to one thread.
};

std::unique_ptr<FileEncoding> PrepareJson(const Schema& schema, const std::vector<Option>& options,
                                          const Settings& settings) {
  const OptionMap by_name(options);
  by_name.Refuse("singleVariantColumn");
  return std::make_unique<JsonEncoding>(schema, by_name, settings);
}

const DataSinkFormat kWriting("json", PrepareJson);

}  // namespace
}  // namespace firesteel::core::json
