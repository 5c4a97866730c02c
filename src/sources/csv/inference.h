#pragma once

#include <cstddef>
#include <vector>

#include "sources/csv/file_set.h"

namespace firesteel::core::csv {

/// The narrowest type that holds every value of each column, as Spark's inferSchema finds it. Reads all the files.
std::vector<DataType> InferTypes(FileSet& files, size_t column_count, QueryContext& context);

}  // namespace firesteel::core::csv
