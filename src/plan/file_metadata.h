#pragma once

#include "plan/table.h"

namespace firesteel::core {

/// A Table that can say of each row where in its files it lies.
class HasFileMetadata {
 public:
  virtual ~HasFileMetadata() = default;

  /// The same rows, with `_metadata` as the last column; it may have that already. nullptr if there are no files.
  virtual TablePtr WithFileMetadata(QueryContext& context) const = 0;
};

}  // namespace firesteel::core
