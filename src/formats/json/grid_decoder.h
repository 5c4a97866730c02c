#pragma once

#include "formats/json/decoder.h"
#include "formats/json/grid.h"

namespace firesteel::core {

/// One field of a grid, as DecodeJsonField gives it. With `keeps_spelling`, the grid must keep sources. Long strings
/// point into the grid's text, which they keep alive.
DecodedJson DecodeGridColumn(const JsonGrid& grid, size_t field, const DataType& type, const JsonReadOptions& options,
                             bool keeps_spelling);

}  // namespace firesteel::core
