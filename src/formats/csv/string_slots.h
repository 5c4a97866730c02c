#pragma once

#include <cstddef>

#include "column/vector.h"
#include "formats/csv/field_column.h"

namespace firesteel::core::csv {

/// How many slots past the last MakeStringSlots may overwrite.
inline constexpr size_t kSpareStringSlots = 8;

/// Makes a StringRef of each field, without a branch on its length, which is hard to predict. Returns the bounds of the
/// lengths.
Bounds MakeStringSlots(const FieldColumn& fields, StringRef* slots);

}  // namespace firesteel::core::csv
