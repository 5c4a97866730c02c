#pragma once

#include "column/vector.h"
#include "formats/csv/field_column.h"
#include "formats/csv/options.h"

namespace firesteel::core::csv {

bool IsCsvType(const DataType& type);

/// Converts a column of fields to `type`. The rows that hold no such value are NULL, and are appended to `misfits`.
Vector ParseColumn(const FieldColumn& fields, const DataType& type, const ReadOptions& options, RowList& misfits);

}  // namespace firesteel::core::csv
