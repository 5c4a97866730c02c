#pragma once

#include <optional>

#include "base/query_context.h"
#include "column/vector.h"

// What footers say about the values of integer and date columns. It serves only for estimates, so it may be too narrow.
namespace firesteel::core {

/// A Table of files.
class HasColumnRanges {
 public:
  virtual ~HasColumnRanges() = default;

  /// Whether a column can be read without paying for the others.
  virtual bool IsStoredByColumn() const = 0;

  virtual std::optional<Bounds> RangeOf(size_t ordinal, QueryContext& context) const = 0;
};

/// The Source of such a table's files.
class NotesRanges {
 public:
  virtual ~NotesRanges() = default;

  /// Of its column at `place`.
  virtual std::optional<Bounds> RangeOf(size_t place) const = 0;
};

}  // namespace firesteel::core
