#include <unordered_set>
#include <utility>

#include "plan/memory_table.h"
#include "plan/recursion.h"
#include "plan/unresolved_frames.h"
#include "sql/grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kDuplicatedCteNames{"DUPLICATED_CTE_NAMES", "42602", ErrorKind::kParse};
constexpr ErrorClass kOrdersCombined{"UNSUPPORTED_FEATURE.COMBINATION_QUERY_RESULT_CLAUSES", "0A000",
                                     ErrorKind::kParse};
constexpr ErrorClass kTrailingComma{"TRAILING_COMMA_IN_SELECT", "42601", ErrorKind::kAnalysis};

struct PlacedHint {
  UnresolvedHint hint;
  Origin origin;
};

std::vector<PlacedHint> ParseHints(Cursor& sql) {
  std::vector<PlacedHint> hints;
  while (sql.Accept("/*+")) {
    do {
      const uint32_t begin = sql.offset();
      UnresolvedHint hint{.name = ParseName(sql)};
      if (sql.At("(")) hint.parameters = ParseListInParentheses(sql, ParseExpr);
      hints.push_back({.hint = std::move(hint), .origin = sql.Since(begin)});
    } while (sql.Accept(",") || sql.Peek().IsName());
    sql.Expect("*/");
  }
  return hints;
}

std::vector<ExprPtr> ParseSelectItems(Cursor& sql) {
  std::vector<ExprPtr> items;
  Token last_start;
  do {
    last_start = sql.Peek();
    items.push_back(ParseNamedExpr(sql));
  } while (sql.Accept(","));
  // FROM can name a column, so "a, FROM t" has been read as two items.
  if (items.size() > 1 && last_start.Is("FROM") && !sql.At("FROM")) {
    FailAt(sql.OriginOf(last_start), kTrailingComma, "The SELECT list ends with a comma. Remove the one before FROM.");
  }
  return items;
}

/// `input` is set if the FROM clause came first.
PlanPtr ParseSelect(Cursor& sql, PlanPtr input) {
  const Token keyword = sql.Take();
  if (sql.At({"TRANSFORM", "("}) && sql.PeekPastGroup(1).Is("USING")) sql.FailUnsupported("TRANSFORM ... USING");
  std::vector<PlacedHint> hints = ParseHints(sql);
  UnresolvedSelect select{.distinct = AcceptDistinct(sql), .from_sql = true};
  select.items = ParseSelectItems(sql);

  if (input == nullptr) {
    input = sql.Accept("FROM") ? ParseFrom(sql)
                               : MakePlan(UnresolvedTable{.table = MakeOneRowTable()}, {}, sql.OriginOf(keyword));
  }
  input = ParseLateralViews(sql, std::move(input));
  if (const uint32_t begin = sql.offset(); sql.Accept("WHERE")) {
    UnresolvedFilter filter{.predicate = ParseExpr(sql)};
    input = MakePlan(std::move(filter), {std::move(input)}, sql.Since(begin));
  }
  if (sql.Accept("GROUP")) {
    sql.Expect("BY");
    select.group_by = ParseGroupBy(sql);
  }
  if (sql.Accept("HAVING")) select.having = ParseExpr(sql);
  if (sql.Accept("WINDOW")) select.windows = ParseNamedWindows(sql);

  PlanPtr plan = MakePlan(std::move(select), {std::move(input)}, sql.Since(keyword.begin));
  for (; !hints.empty(); hints.pop_back()) {
    plan = MakePlan(std::move(hints.back().hint), {std::move(plan)}, hints.back().origin);
  }
  return plan;
}

PlanPtr ParseQueryPrimary(Cursor& sql) {
  if (sql.At("SELECT")) return ParseSelect(sql, nullptr);
  if (sql.At("VALUES")) return ParseValues(sql);
  if (sql.At("(")) return ParseQueryInParentheses(sql);
  if (sql.Accept("TABLE")) return ParseTableName(sql);
  if (!sql.Accept("FROM")) sql.FailExpecting("a query, such as SELECT");
  PlanPtr input = ParseFrom(sql);
  return sql.At("SELECT") ? ParseSelect(sql, std::move(input)) : input;
}

/// Moves past ALL or DISTINCT after a set operator.
bool AcceptAll(Cursor& sql) { return !sql.Accept("DISTINCT") && sql.Accept("ALL"); }

PlanPtr ParseIntersections(Cursor& sql) {
  const uint32_t begin = sql.offset();
  PlanPtr left = ParseQueryPrimary(sql);
  while (sql.Accept("INTERSECT")) {
    const UnresolvedSetOperation operation{.kind = UnresolvedSetOperation::Kind::kIntersect, .all = AcceptAll(sql)};
    PlanPtr right = ParseQueryPrimary(sql);
    left = MakePlan(operation, {std::move(left), std::move(right)}, sql.Since(begin));
  }
  return left;
}

/// Moves past the next operator only if it is a UNION of the same kind.
bool AcceptSameUnion(Cursor& sql, bool all) {
  if (!sql.At("UNION") || sql.Peek(1).Is("ALL") != all) return false;
  sql.Take();
  AcceptAll(sql);
  return true;
}

PlanPtr ParseSetOperations(Cursor& sql) {
  using Kind = UnresolvedSetOperation::Kind;
  const uint32_t begin = sql.offset();
  PlanPtr left = ParseIntersections(sql);
  while (sql.At("UNION") || sql.At("EXCEPT") || sql.At("MINUS")) {
    const Kind kind = sql.Take().Is("UNION") ? Kind::kUnion : Kind::kExcept;
    const UnresolvedSetOperation operation{.kind = kind, .all = AcceptAll(sql)};
    std::vector<PlanPtr> inputs{std::move(left)};
    do {
      inputs.push_back(ParseIntersections(sql));
    } while (kind == Kind::kUnion && AcceptSameUnion(sql, operation.all));
    left = MakePlan(operation, std::move(inputs), sql.Since(begin));
  }
  return left;
}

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

PlanPtr ParseOrderBy(Cursor& sql, PlanPtr input) {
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
  if (sql.At("WINDOW")) sql.FailUnsupported("WINDOW in this place", "Put it before ORDER BY, in its SELECT.");
  return input;
}

PlanPtr ParseLimit(Cursor& sql, PlanPtr input) {
  const uint32_t begin = sql.offset();
  UnresolvedLimit limit;
  if (sql.Accept("LIMIT") && !sql.Accept("ALL")) limit.count = ParseExpr(sql);
  if (sql.Accept("OFFSET")) limit.offset = ParseExpr(sql);
  if (limit.count == nullptr && limit.offset == nullptr) return input;
  return MakePlan(std::move(limit), {std::move(input)}, sql.Since(begin));
}

std::optional<int64_t> AcceptMaxRecursionLevel(Cursor& sql) {
  if (!sql.Accept({"MAX", "RECURSION", "LEVEL"})) return std::nullopt;
  const Value levels = sql.Peek().kind == TokenKind::kNumber ? NumberLiteral(sql.Peek().text) : Value();
  if (!levels.type().IsIntegral()) sql.FailExpecting("a whole number");
  sql.Take();
  return levels.AsInt64();
}

CommonTable ParseCommonTable(Cursor& sql, bool recursive) {
  const uint32_t begin = sql.offset();
  CommonTable table{.name = ParseName(sql)};
  std::vector<std::string> columns;
  if (sql.At("(") && !sql.OpensQuery()) columns = ParseListInParentheses(sql, ParseName);
  const std::optional<int64_t> max_levels = AcceptMaxRecursionLevel(sql);
  sql.Accept("AS");
  table.query = ParseQueryInParentheses(sql);
  if (recursive) {
    table.query = MakePlan(UnresolvedRecursion{table.name, columns, max_levels}, {table.query}, sql.Since(begin));
  } else if (!columns.empty()) {
    table.query = MakePlan(UnresolvedAlias{.columns = columns}, {table.query}, sql.Since(begin));
  }
  return table;
}

}  // namespace

std::vector<CommonTable> ParseCommonTables(Cursor& sql) {
  const bool recursive = !IsAnyOf(sql.Peek(1), {"AS", "("}) && sql.Accept("RECURSIVE");
  std::unordered_set<std::string> names;
  return ParseList(sql, [&](Cursor& /*sql*/) {
    const Origin origin = sql.OriginOf(sql.Peek());
    CommonTable table = ParseCommonTable(sql, recursive);
    if (!names.insert(AsciiLower(table.name)).second) {
      FailAt(origin, kDuplicatedCteNames, "This WITH clause defines {} twice.", QuoteName(table.name));
    }
    return table;
  });
}

PlanPtr ParseQuery(Cursor& sql) {
  const Cursor::Nesting nesting(sql);
  const uint32_t begin = sql.offset();
  UnresolvedWith with;
  if (sql.Accept("WITH")) with.tables = ParseCommonTables(sql);
  PlanPtr query = ParseLimit(sql, ParseOrderBy(sql, ParseSetOperations(sql)));
  if (sql.At("|>")) sql.FailUnsupported("the pipe operator |>", "Use subqueries or WITH.");
  return with.tables.empty() ? query : MakePlan(std::move(with), {std::move(query)}, sql.Since(begin));
}

PlanPtr ParseQueryInParentheses(Cursor& sql) {
  sql.Expect("(");
  PlanPtr query = ParseQuery(sql);
  sql.Expect(")");
  return query;
}

}  // namespace firesteel::core
