#pragma once

#include "column/vector.h"

namespace firesteel::core::parquet_files {

/// Whether this is how a file stores variants: a struct of `metadata`, and of `value`, `typed_value` or both.
bool StoresVariants(const DataType& type);

/// Puts together the variants that such structs hold. Throws if one is malformed.
Vector AssembleVariants(const Vector& structs);

}  // namespace firesteel::core::parquet_files
