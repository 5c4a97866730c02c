#include "sources/line_encoding.h"

#include <algorithm>

#include "sources/output_charset.h"
#include "sources/text_file.h"

namespace firesteel::core {
namespace {

class LineEncoder final : public FileEncoder {
 public:
  LineEncoder(const LineEncoding& encoding, Codec codec, const std::string& charset, OutputFile& file)
      : encoding_(encoding),
        file_(file),
        converter_(IsUtf8(charset) ? nullptr : NewCharsetEncoder(charset)),
        compressor_(codec == Codec::kNone ? nullptr : NewCompressor(codec)) {
    TextOutput header;
    encoding.EncodeHeader(header);
    Write(header, /*is_last=*/false);
  }

  void Append(const Batch& batch) override {
    // The text of a piece stays in the cache until it is written.
    constexpr size_t kCellsInPiece = size_t{64} << 10U;
    constexpr size_t kLeastRows = 64;
    const size_t piece_rows = std::max(kLeastRows, kCellsInPiece / (batch.column_count() + 1));
    TextOutput text;
    for (size_t done = 0; done < batch.size(); done += piece_rows) {
      text.Truncate(0);
      encoding_.Encode(batch.Slice(done, std::min(piece_rows, batch.size() - done)), text);
      Write(text, /*is_last=*/false);
    }
  }

  void Finish() override {
    TextOutput footer;
    encoding_.EncodeFooter(footer);
    Write(footer, /*is_last=*/true);
    compressor_.reset();
  }

 private:
  void Write(const TextOutput& text, bool is_last) {
    if (converter_ == nullptr) return Compress(text.view(), is_last);
    converter_->Feed(text.view(), is_last, [&](std::string_view bytes) { Compress(bytes, /*is_last=*/false); });
    if (is_last) Compress({}, is_last);
  }

  void Compress(std::string_view plain, bool is_last) {
    if (compressor_ == nullptr) return file_.Write(plain);
    compressor_->Feed(plain, is_last, [&](std::string_view bytes) { file_.Write(bytes); });
  }

  const LineEncoding& encoding_;
  OutputFile& file_;
  std::unique_ptr<Transcoder> converter_;
  std::unique_ptr<Transcoder> compressor_;
};

}  // namespace

LineEncoding::LineEncoding(const OptionMap& options)
    : codec_(ParseCodec(options)),
      separator_(options.Find("lineSep").value_or("\n")),
      charset_(options.Find("encoding", "charset").value_or("UTF-8")) {
  CheckEncoding(charset_);
  if (separator_.empty()) FailInvalidOption("lineSep", "", "some text");
}

std::unique_ptr<FileEncoder> LineEncoding::NewEncoder(OutputFile& file) const {
  return std::make_unique<LineEncoder>(*this, codec_, charset_, file);
}

}  // namespace firesteel::core
