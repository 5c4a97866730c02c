#pragma once

#include "plan/data_sink.h"
#include "plan/table_statements.h"
#include "session/session.h"

namespace firesteel::core {

/// An unresolved test for the rows of a partition. It holds for all rows if `partition` gives no value.
ExprPtr PartitionCondition(const PartitionSpec& partition, const CatalogTable& table, Session& session,
                           QueryContext& context);

/// An unresolved plan.
PlanPtr RowsWhere(const CatalogTable& table, const ExprPtr& condition);

/// Writes resolved rows that have the table's columns to the location of an external table.
void WriteToLocation(const CatalogTable& table, const PlanPtr& rows, SaveMode mode, QueryContext& context);

}  // namespace firesteel::core
