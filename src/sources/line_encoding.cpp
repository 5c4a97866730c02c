#include "sources/line_encoding.h"

#include "sources/text_file.h"

namespace firesteel::core {
namespace {

class LineEncoder final : public FileEncoder {
 public:
  LineEncoder(const LineEncoding& encoding, OutputFile& file) : encoding_(encoding), file_(file) {
    TextOutput header;
    encoding.EncodeHeader(header);
    file.Write(header.view());
  }

  void Append(const Batch& batch) override {
    TextOutput text;
    encoding_.Encode(batch, text);
    file_.Write(text.view());
  }

 private:
  const LineEncoding& encoding_;
  OutputFile& file_;
};

}  // namespace

std::unique_ptr<FileEncoder> LineEncoding::NewEncoder(OutputFile& file) const {
  return std::make_unique<LineEncoder>(*this, file);
}

std::string ParseTextOutputOptions(const OptionMap& options) {
  for (const std::string_view key : {"compression", "codec"}) {
    if (!EqualsIgnoreCase(options.Find(key).value_or(""), "uncompressed")) options.Refuse(key, "none");
  }
  for (const std::string_view key : {"encoding", "charset"}) {
    if (!IsUtf8(options.Find(key).value_or("UTF-8"))) options.Refuse(key);
  }
  std::string separator = options.Find("lineSep").value_or("\n");
  if (separator.empty()) FailInvalidOption("lineSep", "", "some text");
  return separator;
}

}  // namespace firesteel::core
