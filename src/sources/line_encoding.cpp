#include "sources/line_encoding.h"

#include <algorithm>

#include "sources/text_file.h"

namespace firesteel::core {
namespace {

class LineEncoder final : public FileEncoder {
 public:
  LineEncoder(const LineEncoding& encoding, Codec codec, OutputFile& file)
      : encoding_(encoding), file_(file), compressor_(codec == Codec::kNone ? nullptr : NewCompressor(codec)) {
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
    if (compressor_ == nullptr) return file_.Write(text.view());
    compressor_->Feed(text.view(), is_last, [&](std::string_view bytes) { file_.Write(bytes); });
  }

  const LineEncoding& encoding_;
  OutputFile& file_;
  std::unique_ptr<Transcoder> compressor_;
};

}  // namespace

LineEncoding::LineEncoding(const OptionMap& options)
    : codec_(ParseCodec(options)), separator_(options.Find("lineSep").value_or("\n")) {
  for (const std::string_view key : {"encoding", "charset"}) {
    if (!IsUtf8(options.Find(key).value_or("UTF-8"))) options.Refuse(key);
  }
  if (separator_.empty()) FailInvalidOption("lineSep", "", "some text");
}

std::unique_ptr<FileEncoder> LineEncoding::NewEncoder(OutputFile& file) const {
  return std::make_unique<LineEncoder>(*this, codec_, file);
}

}  // namespace firesteel::core
