#pragma once

#include "catalog/catalog.h"
#include "plan/sql_functions.h"

namespace firesteel::core {

struct PlanBinder;

inline constexpr ErrorClass kNoJavaClass{"CANNOT_LOAD_FUNCTION_CLASS", "46103", ErrorKind::kAnalysis};

/// If `call` names a function written in SQL, the same call as a SqlFunctionCall. A temporary function hides a built-in
/// one, and that hides a permanent one. A permanent view or function sees nothing temporary.
ExprPtr AsSqlFunctionCall(const PlanBinder& query, const Expr& call);

/// The same for a call in FROM, as an unresolved plan.
PlanPtr AsSqlTableFunction(const PlanBinder& query, const Expr& call);

/// Checks a new function, and gives it with its result types and the settings that it keeps.
SqlFunctionCall DefineSqlFunction(SqlFunctionCall function, const Catalog& catalog, QueryContext& context);

}  // namespace firesteel::core
