#pragma once

#include <memory>
#include <string>

#include "formats/option_map.h"
#include "formats/text_output.h"
#include "plan/data_sink.h"

namespace firesteel::core {

/// A format whose batches are encoded each by itself, after a header.
class LineEncoding : public FileEncoding {
 public:
  virtual void EncodeHeader(TextOutput& /*out*/) const {}
  virtual void Encode(const Batch& batch, TextOutput& out) const = 0;

  std::unique_ptr<FileEncoder> NewEncoder(OutputFile& file) const final;
};

/// Refuses the options compression and encoding, unless they ask for plain UTF-8. Returns the option lineSep.
std::string ParseTextOutputOptions(const OptionMap& options);

}  // namespace firesteel::core
