#pragma once

#include "plan/data_sink.h"
#include "plan/table_statements.h"
#include "session/session.h"
#include "sources/file_write.h"

namespace firesteel::core {

/// An unresolved AND of any number of conditions.
ExprPtr AllOf(const std::vector<ExprPtr>& conditions);

/// The resolved rows for which `condition` is false or NULL.
PlanPtr RowsOutside(const CatalogTable& table, const ExprPtr& condition, Session& session, QueryContext& context);

/// An unresolved plan.
PlanPtr RowsWhere(const CatalogTable& table, const ExprPtr& condition);

/// Writes resolved rows that have the table's columns to the location of an external table.
void WriteToLocation(const CatalogTable& table, const PlanPtr& rows, SaveMode mode, QueryContext& context,
                     const BeforePublishing& before_publishing = {});

}  // namespace firesteel::core
