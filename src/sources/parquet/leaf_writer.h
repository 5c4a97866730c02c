#pragma once

#include "sources/parquet/leaf_reader.h"

namespace parquet {
class ColumnWriter;
}

namespace firesteel::core::parquet_files {

/// Gives the library what Shred found for one leaf, in the form that the leaf stores.
void WriteLeaf(::parquet::ColumnWriter& writer, const Entries& entries, const Vector& values,
               const Calendars& calendars);

}  // namespace firesteel::core::parquet_files
