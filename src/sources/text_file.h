#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/query_context.h"
#include "sources/file_listing.h"

namespace firesteel::core {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool IsUtf8(const std::string& encoding);

/// Throws unless ICU knows this character set.
void CheckEncoding(const std::string& encoding);

/// An open file whose text is read as UTF-8, from any offset. Thread-safe.
///
/// It is read with pread and never mapped: a mapping counts as the process's memory, and crashes it if the file
/// shrinks.
class TextFile {
 public:
  /// A file in another encoding is first converted into a temporary file. Throws if its size is not the listed one.
  TextFile(const ListedFile& file, const std::string& encoding, const QueryContext& context);

  const std::string& path() const { return path_; }
  uint64_t size() const { return size_; }

  /// Fills `bytes`, which must lie within the file.
  void Read(uint64_t offset, std::span<char> bytes) const;

  /// The number, from 1, of the line at `offset`. Reads all that comes before it, so it is for error messages.
  uint64_t LineAt(uint64_t offset) const;

  [[noreturn]] void FailNotUtf8(uint64_t offset) const;

 private:
  struct Closer {
    void operator()(std::FILE* file) const;
  };
  using Handle = std::unique_ptr<std::FILE, Closer>;

  void ConvertFrom(const std::string& encoding, const QueryContext& context);

  std::string path_;
  uint64_t size_;
  Handle handle_;
};

}  // namespace firesteel::core
