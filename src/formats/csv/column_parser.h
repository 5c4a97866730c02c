#pragma once

#include "column/vector.h"
#include "formats/csv/field_column.h"
#include "formats/csv/options.h"

namespace firesteel::core::csv {

bool IsCsvType(const DataType& type);

/// Converts a column of fields to `type`. The rows that hold no such value are NULL, and are appended to `misfits`.
Vector ParseColumn(const FieldColumn& fields, const DataType& type, const ReadOptions& options, RowList& misfits);

// The quick passes for the options' formats. They fill and decline as the parsers of short_numbers.h do.
void ParseUsualDates(const FieldColumn& fields, const ValueOptions& options, int32_t* days, RowList& declined);
void ParseUsualTimestamps(const FieldColumn& fields, const DataType& type, const ValueOptions& options, int64_t* micros,
                          RowList& declined);

}  // namespace firesteel::core::csv
