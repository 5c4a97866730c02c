#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/csv/options.h"
#include "sources/file_table.h"

namespace firesteel::core::csv {

/// The names of the columns that stand for fields: all but the corrupt-record column.
std::vector<std::string> FieldNames(const Schema& schema, const ReadOptions& options);

/// Reads the columns at `ordinals`.
std::unique_ptr<FileSource> OpenScan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context);

}  // namespace firesteel::core::csv
