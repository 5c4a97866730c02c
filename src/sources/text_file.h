#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/query_context.h"
#include "sources/file_system.h"

namespace firesteel::core {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool IsUtf8(const std::string& encoding);

/// Throws unless ICU knows this character set.
void CheckEncoding(const std::string& encoding);

/// An open file whose text is read as UTF-8, from any offset. Thread-safe.
///
/// A file that is compressed or in another encoding is decoded into a temporary file, only as far as it is read; so its
/// size is not known in advance.
class TextFile {
 public:
  /// The bytes as they are stored. Throws if the file's size is not the listed one.
  explicit TextFile(const ListedFile& file);

  /// `context` outlives the file.
  TextFile(const ListedFile& file, const std::string& encoding, const QueryContext& context);
  ~TextFile();

  const std::string& path() const { return path_; }

  /// The bytes as they are stored.
  const InputFile& input() const { return *stored_; }

  /// Whether offsets are other than those of the stored file.
  bool is_decoded() const { return copy_ != nullptr; }

  /// `offset`, or the size of the text if that is less.
  uint64_t Clamp(uint64_t offset) const;
  bool HasByteAt(uint64_t offset) const { return Clamp(offset + 1) > offset; }

  /// Fills `bytes`, which must end at or before a result of Clamp.
  void Read(uint64_t offset, std::span<char> bytes) const;

  /// The number, from 1, of the line at `offset`. Reads all that comes before it, so it is for error messages.
  uint64_t LineAt(uint64_t offset) const;

  [[noreturn]] void FailNotUtf8(uint64_t offset) const;

  /// For a record that does not fit. `remedy` starts a sentence.
  [[noreturn]] void FailRecord(uint64_t offset, std::string_view record, std::string_view cause,
                               std::string_view remedy) const;

 private:
  class DecodedCopy;

  std::string path_;
  uint64_t stored_size_;
  std::shared_ptr<const InputFile> stored_;
  std::unique_ptr<DecodedCopy> copy_;
};

/// Enough of `text` to recognise it, on one line and safe for a terminal.
std::string RecordExcerpt(std::string_view text);

}  // namespace firesteel::core
