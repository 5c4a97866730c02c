#pragma once

#include <functional>

#include "sources/parquet/leaf_reader.h"

namespace firesteel::core::parquet_files {

/// `values` is flat, and holds only those that are not NULL.
using LeafCallback = std::function<void(const Entries& entries, const Vector& values)>;

/// Takes a column apart into the levels and values of each of its leaves, in order.
void Shred(const Field& column, const Vector& values, const LeafCallback& write);

}  // namespace firesteel::core::parquet_files
