#pragma once

#include "column/data_type.h"

namespace firesteel::core {

/// `first`, with each of its structs also given the fields that only `second` has there. That is the model for
/// arrange_fields(). Unless `allow_missing`, throws if one has a field that the other lacks.
DataType WithFieldsOfBoth(const DataType& first, const DataType& second, bool allow_missing, bool case_sensitive);

}  // namespace firesteel::core
