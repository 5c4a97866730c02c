#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>

#include "column/data_type.h"

namespace firesteel::core {

/// Offsets of bytes. A match need not be as long as what was sought.
struct TextMatch {
  size_t begin;
  size_t end;
};

/// Finds the parts of a text that equal another under a collation, trailing spaces included. Belongs to one thread.
class TextSearch {
 public:
  /// Shared, since a kernel must be copyable. Throws for the indeterminate collation.
  static std::shared_ptr<TextSearch> For(CollationId collation);

  virtual ~TextSearch() = default;

  /// Neither is empty. Both must outlive the calls of From().
  virtual void Start(std::string_view text, std::string_view sought) = 0;

  /// The first match that begins at or after `offset`, where a character starts or the text ends.
  virtual std::optional<TextMatch> From(size_t offset) = 0;

  /// Starts a search, and gives its first match. Nothing is found in an empty text, or for one.
  std::optional<TextMatch> First(std::string_view text, std::string_view sought, size_t offset = 0) {
    if (text.empty() || sought.empty()) return std::nullopt;
    Start(text, sought);
    return From(offset);
  }
};

}  // namespace firesteel::core
