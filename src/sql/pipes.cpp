#include "plan/pipes.h"

#include <algorithm>
#include <utility>

#include "formats/type_strings.h"
#include "sql/query_grammar.h"

namespace firesteel::core {
namespace {

using Kind = UnresolvedPipe::Kind;

constexpr ErrorClass kBeyondAggregate{"UNSUPPORTED_FEATURE.PIPE_OPERATOR_AGGREGATE_UNSUPPORTED_CASE", "0A000",
                                      ErrorKind::kParse};
constexpr ErrorClass kWindowInWhere{"NOT_ALLOWED_IN_PIPE_OPERATOR_WHERE.WINDOW_CLAUSE", "42601", ErrorKind::kParse};
constexpr ErrorClass kWindowAlone{"UNSUPPORTED_FEATURE.CLAUSE_WITH_PIPE_OPERATORS", "0A000", ErrorKind::kParse};
constexpr ErrorClass kSeveralClauses{"MULTIPLE_QUERY_RESULT_CLAUSES_WITH_PIPE_OPERATORS", "42000", ErrorKind::kParse};
constexpr ErrorClass kPivotWithUnpivot{"NOT_ALLOWED_IN_FROM.UNPIVOT_WITH_PIVOT", "42601", ErrorKind::kParse};

PlanPtr ParseSelect(Cursor& sql, PlanPtr input, uint32_t begin) {
  std::vector<PlacedHint> hints = ParseHints(sql);
  UnresolvedPipe pipe{.distinct = AcceptDistinct(sql)};
  pipe.items = ParseList(sql, ParseNamedExpr);
  if (sql.Accept("WINDOW")) pipe.windows = ParseNamedWindows(sql);
  return WithHints(MakePlan(std::move(pipe), {std::move(input)}, sql.Since(begin)), std::move(hints));
}

PlanPtr ParseExtend(Cursor& sql, PlanPtr input, uint32_t begin) {
  UnresolvedPipe pipe{.kind = Kind::kExtend, .items = ParseList(sql, ParseNamedExpr)};
  return MakePlan(std::move(pipe), {std::move(input)}, sql.Since(begin));
}

/// Each assignment sees those before it.
PlanPtr ParseSet(Cursor& sql, PlanPtr input) {
  do {
    const uint32_t begin = sql.offset();
    Alias alias{.names = ParseNameParts(sql)};
    if (alias.names.size() > 1) FailAt(sql.Since(begin), kNotAllowed, "SET takes the plain name of a column.");
    sql.Expect("=");
    ExprPtr value = ParseExpr(sql);
    UnresolvedPipe pipe{.kind = Kind::kSet, .items = {MakeUnresolved(std::move(alias), {std::move(value)})}};
    input = MakePlan(std::move(pipe), {std::move(input)}, sql.Since(begin));
  } while (sql.Accept(","));
  return input;
}

ExprPtr ParseDroppedColumn(Cursor& sql) {
  const uint32_t begin = sql.offset();
  UnresolvedColumn column{.parts = {ParseName(sql)}};
  return MakeUnresolved(std::move(column), {}, sql.Since(begin));
}

PlanPtr ParseDrop(Cursor& sql, PlanPtr input, uint32_t begin) {
  UnresolvedPipe pipe{.items = {MakeUnresolved(UnresolvedStar{.except = ParseList(sql, ParseDroppedColumn)})}};
  return MakePlan(std::move(pipe), {std::move(input)}, sql.Since(begin));
}

[[noreturn]] void FailGroupingSets(const Origin& origin) {
  FailAt(origin, kBeyondAggregate,
         "AGGREGATE takes a plain list of keys: no ALL, ROLLUP, CUBE, GROUPING SETS or grouping().");
}

ExprPtr ParseAggregateItem(Cursor& sql) {
  ExprPtr item = ParseNamedExpr(sql);
  const auto is_grouping = [](const Expr& part) {
    const auto* call = part.As<UnresolvedCall>();
    return call != nullptr && (call->name == "grouping" || call->name == "grouping_id");
  };
  if (AnyExpr(*item, is_grouping)) FailGroupingSets(item->origin());
  return item;
}

ExprPtr ParseKey(Cursor& sql) {
  const Token first = sql.Peek();
  if (sql.At({"GROUPING", "SETS"}) || (IsAnyOf(first, {"ROLLUP", "CUBE"}) && sql.Peek(1).Is("("))) {
    FailGroupingSets(sql.OriginOf(first));
  }
  ExprPtr key = ParseAggregateItem(sql);
  // GROUPING and WITH have been read as the key's alias.
  const bool is_all = first.Is("ALL") && key->Is<UnresolvedColumn>();
  if (is_all || IsAnyOf(sql.Peek(), {"SETS", "ROLLUP", "CUBE", "GROUPING", "WITH"})) FailGroupingSets(key->origin());
  return key;
}

void RejectWindow(const ExprPtr& expr) {
  if (!AnyExpr(*expr, &Expr::Is<UnresolvedWindow>)) return;
  FailAt(expr->origin(), kBeyondAggregate, "AGGREGATE cannot hold a window function. Compute it with EXTEND.");
}

PlanPtr ParseAggregate(Cursor& sql, PlanPtr input, uint32_t begin) {
  if (EndsItem(sql.Peek()) || sql.At("|>")) {
    FailAt(sql.Since(begin), kNotAllowed, "AGGREGATE needs aggregates, GROUP BY or both.");
  }
  UnresolvedPipe pipe{.kind = Kind::kAggregate};
  if (!sql.At({"GROUP", "BY"})) pipe.items = ParseList(sql, ParseAggregateItem);
  if (sql.Accept({"GROUP", "BY"})) pipe.keys = ParseList(sql, ParseKey);
  std::ranges::for_each(pipe.keys, RejectWindow);
  if (!pipe.keys.empty()) std::ranges::for_each(pipe.items, RejectWindow);
  return MakePlan(std::move(pipe), {std::move(input)}, sql.Since(begin));
}

PlanPtr ParseWhere(Cursor& sql, PlanPtr input, uint32_t begin) {
  UnresolvedFilter filter{.predicate = ParseExpr(sql)};
  if (sql.At("WINDOW")) FailAt(sql.OriginOf(sql.Peek()), kWindowInWhere, "WINDOW belongs after SELECT, not WHERE.");
  return MakePlan(std::move(filter), {MakePlan(PipeBoundary{}, {std::move(input)})}, sql.Since(begin));
}

PlanPtr ParseAs(Cursor& sql, PlanPtr input, uint32_t begin) {
  const std::vector<std::string> parts = ParseNameParts(sql);
  if (parts.size() > 1) FailAt(sql.Since(begin), kParseSyntaxError, "Syntax error: an alias has one part.");
  UnresolvedAlias alias{.name = parts.front()};
  return MakePlan(std::move(alias), {std::move(input)}, sql.Since(begin));
}

/// An order, or a limit.
PlanPtr ParseResultClause(Cursor& sql, PlanPtr input) {
  const PlanPtr unsorted = MakePlan(PipeBoundary{}, {std::move(input)});
  const PlanPtr sorted = ParseOrderBy(sql, unsorted);
  const Origin next = sql.OriginOf(sql.Peek());
  if (sql.At("WINDOW")) FailAt(next, kWindowAlone, "WINDOW is no pipe operator. Put it after its SELECT.");
  if (!sql.At("LIMIT") && !sql.At("OFFSET")) {
    if (sorted == unsorted) sql.FailExpecting("a pipe operator, such as SELECT or WHERE");
  } else if (sorted != unsorted) {
    FailAt(next, kSeveralClauses, "An order and a limit are two operators. Put |> between them.");
  }
  return ParseLimit(sql, sorted);
}

}  // namespace

PlanPtr ParsePipeOperator(Cursor& sql, PlanPtr input) {
  const uint32_t begin = sql.offset();
  if (sql.Accept("SELECT")) return ParseSelect(sql, std::move(input), begin);
  if (sql.Accept("EXTEND")) return ParseExtend(sql, std::move(input), begin);
  if (sql.Accept("SET")) return ParseSet(sql, std::move(input));
  if (sql.Accept("DROP")) return ParseDrop(sql, std::move(input), begin);
  if (sql.Accept("AS")) return ParseAs(sql, std::move(input), begin);
  if (sql.Accept("WHERE")) return ParseWhere(sql, std::move(input), begin);
  if (sql.Accept("AGGREGATE")) return ParseAggregate(sql, std::move(input), begin);
  if (sql.At("TABLESAMPLE")) return ParseTableSample(sql, std::move(input));
  if (PlanPtr reshaped = AcceptPivot(sql, input)) {
    if (sql.At("PIVOT") || sql.At("UNPIVOT")) {
      FailAt(sql.OriginOf(sql.Peek()), kPivotWithUnpivot, "This is another operator. Put |> before it.");
    }
    return reshaped;
  }
  if (PlanPtr joined = AcceptJoin(sql, input)) return joined;
  if (PlanPtr combined = AcceptSetOperation(sql, input)) return combined;
  return ParseResultClause(sql, std::move(input));
}

}  // namespace firesteel::core
