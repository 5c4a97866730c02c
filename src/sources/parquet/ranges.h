#pragma once

#include <optional>
#include <span>
#include <string>

#include "column/vector.h"
#include "sources/file_listing.h"
#include "sources/parquet/options.h"

namespace firesteel::core::parquet_files {

/// The least and greatest value that footers note for an integer or date column, in some of their row groups. Nothing
/// if there are too many files to ask.
std::optional<Bounds> NotedRange(std::span<const ListedFile> files, const std::string& column,
                                 const ReadOptions& options);

}  // namespace firesteel::core::parquet_files
