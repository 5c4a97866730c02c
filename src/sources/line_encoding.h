#pragma once

#include <memory>
#include <string>

#include "formats/option_map.h"
#include "formats/text_output.h"
#include "plan/data_sink.h"
#include "sources/compression.h"

namespace firesteel::core {

/// A format whose batches are encoded each by itself, between a header and a footer, and then perhaps compressed.
class LineEncoding : public FileEncoding {
 public:
  /// Reads the options lineSep, encoding and compression.
  explicit LineEncoding(const OptionMap& options);

  /// Without that of the codec.
  virtual std::string PlainExtension() const = 0;
  virtual void EncodeHeader(TextOutput& /*out*/) const {}
  virtual void Encode(const Batch& batch, TextOutput& out) const = 0;
  virtual void EncodeFooter(TextOutput& /*out*/) const {}

  std::string Extension() const final { return PlainExtension().append(ExtensionOf(codec_)); }
  std::unique_ptr<FileEncoder> NewEncoder(OutputFile& file) const final;

 protected:
  const std::string& separator() const { return separator_; }

 private:
  Codec codec_;
  std::string separator_;
  std::string charset_;
};

}  // namespace firesteel::core
