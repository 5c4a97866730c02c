#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "sources/file_listing.h"

namespace firesteel::core {

/// Under this key, Spark notes a type that ORC or Avro stores as a plain integer.
inline const std::string kSparkTypeKey = "spark.sql.catalyst.type";

/// The type that `note` names, if it is one that is stored as the integer `plain`. Else `plain`.
DataType WithNotedType(const DataType& plain, std::string_view note);

/// The schema of files that each hold their own. As in Spark, the first by path that has a column speaks for all,
/// unless schemas are merged. `schema_of` is called from several threads.
Schema InferFromStoredSchemas(std::string_view format, std::vector<ListedFile> files, bool merges,
                              QueryContext& context, const std::function<Schema(const ListedFile&)>& schema_of);

}  // namespace firesteel::core
