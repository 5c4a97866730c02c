#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "plan/unresolved_plans.h"

// The operators of SQL's pipe syntax that no other node expresses.

namespace firesteel::core {

/// An operator that computes columns.
struct UnresolvedPipe {
  static constexpr std::string_view kName = "UnresolvedPipe";
  enum class Kind : uint8_t {
    kSelect,     ///< Also DROP, whose one item is a star.
    kExtend,     ///< Gives the input's columns, then the items.
    kSet,        ///< The one item is an Alias that names the column to replace.
    kAggregate,  ///< Gives the keys, then the items.
  };
  Kind kind = Kind::kSelect;
  std::vector<ExprPtr> items;
  std::vector<ExprPtr> keys;
  std::vector<NamedWindow> windows;
  bool distinct = false;
};

/// A filter or sort above it can use only the columns that its input gives, not those that were dropped on the way.
struct PipeBoundary {
  static constexpr std::string_view kName = "PipeBoundary";
};

}  // namespace firesteel::core
