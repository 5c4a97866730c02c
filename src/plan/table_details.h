#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What statements say of tables and views, and the catalog records as it is.
namespace firesteel::core {

/// Buckets and clusters, which change no result.
struct TableLayout {
  int64_t bucket_count = 0;
  std::vector<std::string> bucket_columns;
  std::vector<std::string> sort_columns;
  std::optional<std::vector<std::string>> cluster_columns;  ///< Empty after CLUSTER BY NONE.
};

/// What a view does when its query no longer gives the columns that it was defined with.
enum class ViewSchemaMode : uint8_t {
  kBinding,        ///< Converts where nothing is lost, and otherwise fails.
  kCompensation,   ///< Converts with any cast that ANSI mode allows.
  kTypeEvolution,  ///< Keeps its columns, with their new types.
  kEvolution,      ///< Has whatever columns the query has.
};

}  // namespace firesteel::core
