// The clauses that end a query: its order, its windows and its limit.
#include <utility>

#include "plan/pipes.h"
#include "plan/unresolved_frames.h"
#include "sql/query_grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kOrdersCombined{"UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES", "0A000",
                                     ErrorKind::kParse};

/// CLUSTER BY; or DISTRIBUTE BY, SORT BY, or both.
PlanPtr ParsePartitioning(Cursor& sql, PlanPtr input) {
  const uint32_t begin = sql.offset();
  const bool clusters = sql.Accept({"CLUSTER", "BY"});
  UnresolvedSort sort{.from_sql = true};
  if (clusters || sql.Accept({"DISTRIBUTE", "BY"})) {
    UnresolvedRepartition repartition;
    for (ExprPtr& key : ParseList(sql, ParseExpr)) repartition.keys.push_back({std::move(key)});
    if (clusters) sort.keys = repartition.keys;
    input = MakePlan(std::move(repartition), {std::move(input)}, sql.Since(begin));
  }
  if (!clusters && sql.Accept({"SORT", "BY"})) sort.keys = ParseList(sql, ParseSortKey);
  return sort.keys.empty() ? input : MakePlan(UnresolvedSortPartitions{sort}, {std::move(input)}, sql.Since(begin));
}

/// `node`, which also knows `windows` if it is a `Select`; else nullptr. Its own windows come first, and win.
template <typename Select>
PlanPtr WithWindows(const Plan& node, std::span<const NamedWindow> windows) {
  if (!node.Is<Select>()) return nullptr;
  Select select = *node.As<Select>();
  select.windows.insert(select.windows.end(), windows.begin(), windows.end());
  return MakePlan(std::move(select), node.inputs(), node.origin());
}

/// In this place, the clause serves every SELECT of the query.
PlanPtr ParseSharedWindows(Cursor& sql, const PlanPtr& query) {
  if (!sql.Accept("WINDOW")) return query;
  const std::vector<NamedWindow> windows = ParseNamedWindows(sql);
  return RewriteUp(query, [&](const PlanPtr& node) {
    return node->Is<UnresolvedPipe>() ? WithWindows<UnresolvedPipe>(*node, windows)
                                      : WithWindows<UnresolvedSelect>(*node, windows);
  });
}

}  // namespace

PlanPtr ParseOrderBy(Cursor& sql, PlanPtr input) {
  if (sql.At("SORT")) return ParsePartitioning(sql, std::move(input));
  if (const uint32_t begin = sql.offset(); sql.Accept("ORDER")) {
    sql.Expect("BY");
    UnresolvedSort sort{.keys = ParseList(sql, ParseSortKey), .from_sql = true};
    input = MakePlan(std::move(sort), {std::move(input)}, sql.Since(begin));
  } else {
    input = ParsePartitioning(sql, std::move(input));
  }
  if (IsAnyOf(sql.Peek(), {"SORT", "CLUSTER", "DISTRIBUTE"}) && sql.Peek(1).Is("BY")) {
    FailAt(sql.OriginOf(sql.Peek()), kOrdersCombined,
           "Only DISTRIBUTE BY and SORT BY go together. ORDER BY and CLUSTER BY each stand alone.");
  }
  return input;
}

PlanPtr ParseLimit(Cursor& sql, PlanPtr input) {
  const uint32_t begin = sql.offset();
  UnresolvedLimit limit;
  if (!sql.At("LIMIT") && !sql.At("OFFSET")) return input;
  if (sql.Accept("LIMIT") && !sql.Accept("ALL")) limit.count = ParseExpr(sql);
  if (sql.Accept("OFFSET")) limit.offset = ParseExpr(sql);
  return MakePlan(std::move(limit), {std::move(input)}, sql.Since(begin));
}

PlanPtr ParseResultClauses(Cursor& sql, PlanPtr input) {
  return ParseLimit(sql, ParseSharedWindows(sql, ParseOrderBy(sql, std::move(input))));
}

}  // namespace firesteel::core
