#pragma once

#include <cstdint>
#include <limits>
#include <memory>

#include "firesteel/column.h"

namespace firesteel {

namespace core {
struct WindowSpec;
}

/// The window for Column::over(). A new one spans all rows. Immutable, and cheap to copy.
class WindowSpec {
 public:
  WindowSpec();

  WindowSpec partitionBy(const Columns& columns) const;
  WindowSpec orderBy(const Columns& columns) const;

  /// Both ends are inclusive, and negative before the current row.
  WindowSpec rowsBetween(int64_t start, int64_t end) const;
  WindowSpec rangeBetween(int64_t start, int64_t end) const;

 private:
  friend struct Internals;
  explicit WindowSpec(core::WindowSpec spec);

  std::shared_ptr<const core::WindowSpec> spec_;
};

struct Window {
  // NOLINTBEGIN(readability-identifier-naming): these are Spark's names.
  static constexpr int64_t unboundedPreceding = std::numeric_limits<int64_t>::min();
  static constexpr int64_t currentRow = 0;
  static constexpr int64_t unboundedFollowing = std::numeric_limits<int64_t>::max();
  // NOLINTEND(readability-identifier-naming)

  static WindowSpec partitionBy(const Columns& columns) { return WindowSpec().partitionBy(columns); }
  static WindowSpec orderBy(const Columns& columns) { return WindowSpec().orderBy(columns); }
};

}  // namespace firesteel
