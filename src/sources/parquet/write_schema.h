#pragma once

#include <memory>
#include <string>

#include "sources/parquet/options.h"

namespace parquet::schema {
class GroupNode;
}

namespace firesteel::core::parquet_files {

/// The layout that Spark gives these columns. Throws for a type that Parquet cannot hold.
std::shared_ptr<::parquet::schema::GroupNode> ToParquetSchema(const Schema& schema, const WriteOptions& options);

}  // namespace firesteel::core::parquet_files
