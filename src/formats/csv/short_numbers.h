#pragma once

#include <cstdint>

#include "column/vector.h"
#include "formats/csv/field_column.h"

// SIMD parsers for the usual spelling of a number: at most 16 bytes of digits, with perhaps a minus sign and a point.
// Each fills `values`, which is padded, and sets `declined` to the rows that it leaves to an exact parser, in order.
// Those include every NULL, and their values are zero.
namespace firesteel::core::csv {

/// These return the bounds of the values that they parsed, with min above max if there were none.
Bounds ParseShortIntegers(const FieldColumn& fields, int8_t* values, RowList& declined);
Bounds ParseShortIntegers(const FieldColumn& fields, int16_t* values, RowList& declined);
Bounds ParseShortIntegers(const FieldColumn& fields, int32_t* values, RowList& declined);
Bounds ParseShortIntegers(const FieldColumn& fields, int64_t* values, RowList& declined);
Bounds ParseShortDecimals(const FieldColumn& fields, const DataType& type, int64_t* unscaled, RowList& declined);

void ParseShortFractions(const FieldColumn& fields, float* values, RowList& declined);
void ParseShortFractions(const FieldColumn& fields, double* values, RowList& declined);

}  // namespace firesteel::core::csv
