#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "base/memory.h"
#include "plan/data_sink.h"
#include "sources/option_map.h"

namespace firesteel::core {

/// The text of a batch, as an encoder builds it.
class TextOutput {
 public:
  std::string_view view() const { return {bytes_.data(), size_}; }

  /// Room for `bytes` more, and the budget's padding. Call Commit with the end of what was written.
  char* Reserve(size_t bytes) {
    if (bytes_.size() - size_ < bytes) Grow(bytes);
    return bytes_.mutable_data() + size_;
  }
  void Commit(const char* end) { size_ = static_cast<size_t>(end - bytes_.data()); }

  void Append(std::string_view text) { Commit(std::ranges::copy(text, Reserve(text.size())).out); }

 private:
  void Grow(size_t bytes);

  Buffer bytes_ = Buffer::Allocate(0);
  size_t size_ = 0;
};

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
