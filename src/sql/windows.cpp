#include <unordered_set>
#include <utility>

#include "sql/grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kRepeatedWindow{"INVALID_SQL_SYNTAX.REPETITIVE_WINDOW_DEFINITION", "42000", ErrorKind::kParse};

UnresolvedFrameBound ParseFrameBound(Cursor& sql) {
  using Kind = UnresolvedFrameBound::Kind;
  if (sql.Accept({"CURRENT", "ROW"})) return {.kind = Kind::kCurrentRow};
  const ExprPtr offset = sql.Accept("UNBOUNDED") ? nullptr : ParseExpr(sql);
  if (sql.Accept("PRECEDING")) return {.kind = offset ? Kind::kPreceding : Kind::kUnboundedPreceding, .offset = offset};
  if (sql.Accept("FOLLOWING")) return {.kind = offset ? Kind::kFollowing : Kind::kUnboundedFollowing, .offset = offset};
  sql.FailExpecting("PRECEDING or FOLLOWING");
}

std::optional<UnresolvedFrame> AcceptFrame(Cursor& sql) {
  if (!sql.At("ROWS") && !sql.At("RANGE")) return std::nullopt;
  UnresolvedFrame frame{.is_range = sql.Take().Is("RANGE")};
  const bool has_both_bounds = sql.Accept("BETWEEN");
  frame.lower = ParseFrameBound(sql);
  if (has_both_bounds) {
    sql.Expect("AND");
    frame.upper = ParseFrameBound(sql);
  }
  return frame;
}

}  // namespace

SortKey ParseSortKey(Cursor& sql) {
  SortKey key{.expr = ParseExpr(sql)};
  key.direction.ascending = sql.Accept("ASC") || !sql.Accept("DESC");
  key.direction.nulls_first = key.direction.ascending;
  if (sql.Accept("NULLS")) {
    if (!sql.At("FIRST") && !sql.At("LAST")) sql.FailExpecting("FIRST or LAST");
    key.direction.nulls_first = sql.Take().Is("FIRST");
  }
  return key;
}

WindowSpec ParseWindowSpec(Cursor& sql) {
  if (!sql.Accept("(")) return {.reference = ParseName(sql)};
  WindowSpec spec;
  if (sql.Peek().IsName() && sql.Peek(1).Is(")")) {
    spec.reference = ParseName(sql);
  } else {
    if (sql.Accept("PARTITION") || sql.Accept("DISTRIBUTE") || sql.Accept("CLUSTER")) {
      sql.Expect("BY");
      spec.partition_by = ParseList(sql, ParseExpr);
    }
    if (sql.Accept("ORDER") || sql.Accept("SORT")) {
      sql.Expect("BY");
      spec.order_by = ParseList(sql, ParseSortKey);
    }
    spec.frame = AcceptFrame(sql);
  }
  sql.Expect(")");
  return spec;
}

std::vector<NamedWindow> ParseNamedWindows(Cursor& sql) {
  std::unordered_set<std::string> names;
  return ParseList(sql, [&](Cursor& /*sql*/) {
    const uint32_t begin = sql.offset();
    std::string name = ParseName(sql);
    if (!names.insert(name).second) {
      FailAt(sql.Since(begin), kRepeatedWindow, "The window {} is defined twice.", QuoteName(name));
    }
    sql.Expect("AS");
    return NamedWindow{.name = std::move(name), .spec = ParseWindowSpec(sql)};
  });
}

}  // namespace firesteel::core
