#include <unordered_set>
#include <utility>

#include "plan/memory_table.h"
#include "plan/recursion.h"
#include "sql/query_grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kDuplicatedCteNames{"DUPLICATED_CTE_NAMES", "42602", ErrorKind::kParse};
constexpr ErrorClass kTrailingComma{"TRAILING_COMMA_IN_SELECT", "42601", ErrorKind::kAnalysis};

const Setting<bool> kHavingAloneFilters{"spark.sql.legacy.parser.havingWithoutGroupByAsWhere", "false"};
const Setting<bool> kSetOperatorsRankAlike{"spark.sql.legacy.setopsPrecedence.enabled", "false"};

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

/// From WHERE to WINDOW. Gives what `select` reads.
PlanPtr ParseSelectClauses(Cursor& sql, UnresolvedSelect& select, PlanPtr input) {
  if (const uint32_t begin = sql.offset(); sql.Accept("WHERE")) {
    UnresolvedFilter filter{.predicate = ParseExpr(sql)};
    input = MakePlan(std::move(filter), {std::move(input)}, sql.Since(begin));
  }
  if (sql.Accept("GROUP")) {
    sql.Expect("BY");
    select.group_by = ParseGroupBy(sql);
  }
  if (sql.Accept("HAVING")) {
    // Unlike WHERE, it takes anything that can be cast to BOOLEAN.
    const ExprPtr condition = ParseExpr(sql);
    select.having = MakeUnresolved(UnresolvedCast{TypeId::kBoolean}, {condition}, condition->origin());
  }
  if (sql.Accept("WINDOW")) select.windows = ParseNamedWindows(sql);
  return input;
}

/// `input` is set if the FROM clause came first.
PlanPtr ParseSelect(Cursor& sql, PlanPtr input) {
  const Token keyword = sql.Peek();
  UnresolvedSelect select{.from_sql = true};
  std::vector<PlacedHint> hints;
  std::optional<UnresolvedScript> script = AcceptScript(sql, select.items);
  if (!script.has_value()) {
    sql.Expect("SELECT");
    hints = ParseHints(sql);
    select.distinct = AcceptDistinct(sql);
    select.items = ParseSelectItems(sql);
  }
  if (input == nullptr) {
    input = sql.Accept("FROM") ? ParseFrom(sql)
                               : MakePlan(UnresolvedTable{.table = MakeOneRowTable()}, {}, sql.OriginOf(keyword));
  }
  input = ParseSelectClauses(sql, select, ParseLateralViews(sql, std::move(input)));
  const bool filters =
      select.having != nullptr && !select.group_by.has_value() && sql.settings().Get(kHavingAloneFilters);
  const ExprPtr filter = filters ? std::exchange(select.having, nullptr) : nullptr;
  const Origin origin = sql.Since(keyword.begin);
  PlanPtr plan = MakePlan(std::move(select), {std::move(input)}, origin);
  if (filters) plan = MakePlan(UnresolvedFilter{filter}, {std::move(plan)}, filter->origin());
  if (script.has_value()) plan = MakePlan(*std::move(script), {std::move(plan)}, origin);
  return WithHints(std::move(plan), std::move(hints));
}

bool AtSelect(Cursor& sql) { return sql.At("SELECT") || IsAnyOf(sql.Peek(), {"MAP", "REDUCE"}); }

/// Several SELECTs after one FROM give the rows of each in turn.
PlanPtr ParseFromFirst(Cursor& sql, uint32_t begin) {
  PlanPtr input = ParseFrom(sql);
  Inputs selects;
  while (AtSelect(sql)) selects.push_back(ParseSelectOver(sql, input));
  if (selects.size() <= 1) return selects.empty() ? input : selects.front();
  return MakePlan(UnresolvedSetOperation{.all = true}, std::move(selects), sql.Since(begin));
}

PlanPtr ParseQueryPrimary(Cursor& sql) {
  const uint32_t begin = sql.offset();
  if (AtSelect(sql)) return ParseSelect(sql, nullptr);
  if (sql.At("VALUES")) return ParseValues(sql);
  if (sql.At("(")) return ParseQueryInParentheses(sql);
  if (sql.Accept("TABLE")) return ParseTableName(sql);
  if (!sql.Accept("FROM")) sql.FailExpecting("a query, such as SELECT");
  return ParseFromFirst(sql, begin);
}

std::optional<UnresolvedSetOperation> AcceptSetOperator(Cursor& sql) {
  using Kind = UnresolvedSetOperation::Kind;
  UnresolvedSetOperation operation;
  if (sql.Accept("INTERSECT")) {
    operation.kind = Kind::kIntersect;
  } else if (sql.Accept("EXCEPT") || sql.Accept("MINUS")) {
    operation.kind = Kind::kExcept;
  } else if (!sql.Accept("UNION")) {
    return std::nullopt;
  }
  operation.all = !sql.Accept("DISTINCT") && sql.Accept("ALL");
  return operation;
}

/// INTERSECT binds more tightly than the other set operators.
PlanPtr ParseIntersections(Cursor& sql, PlanPtr left) {
  while (sql.At("INTERSECT") && !sql.settings().Get(kSetOperatorsRankAlike)) left = AcceptSetOperation(sql, left);
  return left;
}

/// Moves past the next operator only if it is a UNION of the same kind.
bool AcceptSameUnion(Cursor& sql, const UnresolvedSetOperation& operation) {
  return operation.kind == UnresolvedSetOperation::Kind::kUnion && sql.At("UNION") &&
         sql.Peek(1).Is("ALL") == operation.all && AcceptSetOperator(sql).has_value();
}

PlanPtr ParseSetOperations(Cursor& sql, PlanPtr left, uint32_t begin) {
  left = ParseIntersections(sql, std::move(left));
  while (const std::optional<UnresolvedSetOperation> operation = AcceptSetOperator(sql)) {
    Inputs inputs{std::move(left)};
    do {
      inputs.push_back(ParseIntersections(sql, ParseQueryPrimary(sql)));
    } while (AcceptSameUnion(sql, *operation));
    left = MakePlan(*operation, std::move(inputs), sql.Since(begin));
  }
  return left;
}

PlanPtr ParseQueryTerm(Cursor& sql) {
  const uint32_t begin = sql.offset();
  PlanPtr query = ParseSetOperations(sql, ParseQueryPrimary(sql), begin);
  while (sql.Accept("|>")) query = ParseSetOperations(sql, ParsePipeOperator(sql, std::move(query)), begin);
  return query;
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
  if (max_levels.has_value() && !recursive) {
    FailAt(sql.Since(begin), kNotAllowed, "MAX RECURSION LEVEL needs WITH RECURSIVE.");
  }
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

PlanPtr WithHints(PlanPtr plan, std::vector<PlacedHint> hints) {
  for (; !hints.empty(); hints.pop_back()) {
    plan = MakePlan(std::move(hints.back().hint), {std::move(plan)}, hints.back().origin);
  }
  return plan;
}

PlanPtr ParseSelectOver(Cursor& sql, PlanPtr input) {
  return ParseResultClauses(sql, ParseSelect(sql, std::move(input)));
}

PlanPtr AcceptSetOperation(Cursor& sql, const PlanPtr& left) {
  const uint32_t begin = sql.offset();
  const std::optional<UnresolvedSetOperation> operation = AcceptSetOperator(sql);
  if (!operation.has_value()) return nullptr;
  PlanPtr right = ParseQueryPrimary(sql);
  return MakePlan(*operation, {left, std::move(right)}, sql.Since(begin));
}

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
  PlanPtr query = ParseResultClauses(sql, ParseQueryTerm(sql));
  return with.tables.empty() ? query : MakePlan(std::move(with), {std::move(query)}, sql.Since(begin));
}

PlanPtr ParseQueryInParentheses(Cursor& sql) {
  sql.Expect("(");
  PlanPtr query = ParseQuery(sql);
  sql.Expect(")");
  return query;
}

}  // namespace firesteel::core
