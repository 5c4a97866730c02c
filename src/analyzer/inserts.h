#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "plan/table_statements.h"

// What is written into a table, brought to its columns. Call these on a deep stack.
namespace firesteel::core {

std::optional<size_t> FindColumn(const Schema& schema, std::string_view name, const Settings& settings);

/// Of an unresolved expression.
void CheckHasNoSubquery(const Expr& default_value);

/// The column's default, or NULL, in its type. Throws INVALID_DEFAULT_VALUE.
Value DefaultOf(const Field& column, const Catalog& catalog, QueryContext& context);

struct FixedColumn {
  size_t ordinal = 0;
  Value value;
};

/// The partition columns to which `partition` gives a value.
std::vector<FixedColumn> AnalyzePartition(const PartitionSpec& partition, const CatalogTable& table,
                                          const Catalog& catalog, QueryContext& context);

/// `rows` has the table's columns. An empty string in a partition column becomes NULL, as in the name of a folder.
PlanPtr WithPartitionNulls(const PlanPtr& rows, const CatalogTable& table, const Settings& settings);

/// The rows of the unresolved `query`, as a resolved plan with the table's columns. Types are converted as
/// spark.sql.storeAssignmentPolicy allows.
PlanPtr AnalyzeInsertedRows(const Insert& insert, const PlanPtr& query, const CatalogTable& table,
                            const Catalog& catalog, QueryContext& context);

}  // namespace firesteel::core
