#pragma once

#include <optional>
#include <vector>

#include "plan/scripts.h"
#include "sql/grammar.h"

// The rules that the files of the query grammar share, in the manner of grammar.h.

namespace firesteel::core {

/// Where Spark has no class for syntax that it reads but refuses.
inline constexpr ErrorClass kNotAllowed{"_LEGACY_ERROR_TEMP_0035", "42601", ErrorKind::kParse};

// queries.cpp

struct PlacedHint {
  UnresolvedHint hint;
  Origin origin;
};

std::vector<PlacedHint> ParseHints(Cursor& sql);
PlanPtr WithHints(PlanPtr plan, std::vector<PlacedHint> hints);
/// A SELECT, with its ORDER BY and LIMIT, over a FROM clause that came first.
PlanPtr ParseSelectOver(Cursor& sql, PlanPtr input);
/// UNION, INTERSECT or EXCEPT, and the one query after it.
PlanPtr AcceptSetOperation(Cursor& sql, const PlanPtr& left);

// result_clauses.cpp. Each gives `input` itself if its clauses are not there.

/// ORDER BY, CLUSTER BY, DISTRIBUTE BY or SORT BY.
PlanPtr ParseOrderBy(Cursor& sql, PlanPtr input);
/// LIMIT and OFFSET.
PlanPtr ParseLimit(Cursor& sql, PlanPtr input);
/// Both of those, with a WINDOW clause between them.
PlanPtr ParseResultClauses(Cursor& sql, PlanPtr input);

// relations.cpp

PlanPtr AcceptJoin(Cursor& sql, const PlanPtr& left);

// pipes.cpp

/// What follows `|>`.
PlanPtr ParsePipeOperator(Cursor& sql, PlanPtr input);

// scripts.cpp

/// SELECT TRANSFORM, MAP or REDUCE, up to FROM. `items` receives what the script is given.
std::optional<UnresolvedScript> AcceptScript(Cursor& sql, std::vector<ExprPtr>& items);

}  // namespace firesteel::core
