#pragma once

#include "session/session.h"
#include "sql/parameters.h"

namespace firesteel::core {

/// `parameters`, able to compute the constants that a statement's names and options depend on. The other two arguments
/// must outlive the result.
SqlParameters WithConstants(SqlParameters parameters, Session& session, QueryContext& context);

/// The value of an unresolved expression that reads no column. It may be random, or hold a subquery.
Value EvaluateAlone(const ExprPtr& expr, const Session& session, QueryContext& context);

}  // namespace firesteel::core
