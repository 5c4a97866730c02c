#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "functions/cast.h"
#include "sources/calendars.h"

namespace firesteel::core {

/// The place of the field that has this name. If several have it, the file is at fault: use it within NamingFile.
std::optional<size_t> FindStoredField(std::span<const Field> stored, std::string_view name, bool is_case_sensitive);

/// Whether a cast between these two scalar types keeps every value.
bool Widens(const DataType& stored, const DataType& wanted);

/// Turns a column that was decoded in a file's own type and calendar into the one that a reader wants.
struct ColumnMatcher {
  const Settings& settings;
  Calendar calendar = Calendar::kGregorian;
  TimeZone zone;

  /// Struct fields are matched by name, and those that the file lacks are NULL. Use it within NamingFile.
  CastKernel Bind(std::string_view name, const DataType& stored, const DataType& wanted) const;
};

}  // namespace firesteel::core
