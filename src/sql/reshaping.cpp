// PIVOT, UNPIVOT and TABLESAMPLE.
#include <charconv>
#include <utility>

#include "plan/unresolved_frames.h"
#include "sql/grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kEmptySample{"_LEGACY_ERROR_TEMP_0014", "42601", ErrorKind::kParse};
constexpr ErrorClass kUnsupportedSample{"_LEGACY_ERROR_TEMP_0015", "0A000", ErrorKind::kParse};
constexpr ErrorClass kFractionOutOfRange{"_LEGACY_ERROR_TEMP_0064", "22023", ErrorKind::kParse};

ExprPtr ParseColumnName(Cursor& sql) {
  const uint32_t begin = sql.offset();
  UnresolvedColumn column{.parts = ParseNameParts(sql)};
  return MakeUnresolved(std::move(column), {}, sql.Since(begin));
}

/// Not ParseNamedExpr, which would take FOR as an alias.
ExprPtr ParsePivotAggregate(Cursor& sql) {
  const uint32_t begin = sql.offset();
  ExprPtr aggregate = ParseExpr(sql);
  if (!sql.Accept("AS") && (sql.At("FOR") || !sql.Peek().IsName())) return aggregate;
  Alias alias{.names = {ParseName(sql)}};
  return MakeUnresolved(std::move(alias), {std::move(aggregate)}, sql.Since(begin));
}

UnresolvedPivot ParsePivot(Cursor& sql) {
  sql.Expect("(");
  UnresolvedPivot pivot{.aggregates = ParseList(sql, ParsePivotAggregate)};
  sql.Expect("FOR");
  std::vector<ExprPtr> columns =
      sql.At("(") ? ParseListInParentheses(sql, ParseColumnName) : std::vector{ParseColumnName(sql)};
  pivot.column = columns.size() == 1 ? columns.front() : MakeUnresolvedCall("struct", std::move(columns));
  sql.Expect("IN");
  pivot.values = ParseListInParentheses(sql, ParseNamedExpr);
  sql.Expect(")");
  return pivot;
}

UnresolvedUnpivot ParseUnpivot(Cursor& sql) {
  UnresolvedUnpivot unpivot{.keeps_nulls = sql.Accept({"INCLUDE", "NULLS"})};
  if (!unpivot.keeps_nulls) sql.Accept({"EXCLUDE", "NULLS"});
  sql.Expect("(");
  const bool has_sets = sql.At("(");
  unpivot.value_names = has_sets ? ParseListInParentheses(sql, ParseName) : std::vector{ParseName(sql)};
  sql.Expect("FOR");
  unpivot.label_name = ParseName(sql);
  sql.Expect("IN");
  unpivot.groups = ParseListInParentheses(sql, [&](Cursor& /*sql*/) {
    UnpivotGroup group{has_sets ? ParseListInParentheses(sql, ParseColumnName) : std::vector{ParseColumnName(sql)}};
    if (sql.Accept("AS") || sql.Peek().IsName()) group.label = ParseName(sql);
    return group;
  });
  sql.Expect(")");
  return unpivot;
}

template <typename Number>
Number ParseNumber(Cursor& sql) {
  const bool is_negative = sql.Accept("-");
  const std::string_view text = sql.Peek().text;
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (sql.Peek().IsName() || error != std::errc() || end != text.data() + text.size()) sql.FailExpecting("a number");
  sql.Take();
  return is_negative ? -number : number;
}

/// `n PERCENT` or `BUCKET x OUT OF y`.
double ParseFraction(Cursor& sql) {
  if (!sql.Accept("BUCKET")) {
    const auto percent = ParseNumber<double>(sql);
    sql.Expect("PERCENT");
    return percent / 100;
  }
  const auto buckets = ParseNumber<double>(sql);
  sql.Expect("OUT");
  sql.Expect("OF");
  const double fraction = buckets / ParseNumber<double>(sql);
  if (sql.At("ON"))
    FailAt(sql.OriginOf(sql.Peek()), kUnsupportedSample, "TABLESAMPLE cannot take buckets ON a column.");
  return fraction;
}

std::optional<int64_t> ParseSampleEnd(Cursor& sql) {
  sql.Expect(")");
  if (!sql.Accept({"REPEATABLE", "("})) return std::nullopt;
  const auto seed = ParseNumber<int64_t>(sql);
  sql.Expect(")");
  return seed;
}

}  // namespace

PlanPtr AcceptPivot(Cursor& sql, const PlanPtr& input) {
  const uint32_t begin = sql.offset();
  if (sql.Accept("PIVOT")) {
    UnresolvedPivot pivot = ParsePivot(sql);
    return MakePlan(std::move(pivot), {input}, sql.Since(begin));
  }
  if (!sql.Accept("UNPIVOT")) return nullptr;
  UnresolvedUnpivot unpivot = ParseUnpivot(sql);
  PlanPtr plan = MakePlan(std::move(unpivot), {input}, sql.Since(begin));
  if (!sql.Accept("AS") && !AtBareTableAlias(sql)) return plan;
  UnresolvedAlias alias{.name = ParseName(sql)};
  return MakePlan(std::move(alias), {std::move(plan)}, sql.Since(begin));
}

PlanPtr ParseTableSample(Cursor& sql, PlanPtr input) {
  const uint32_t begin = sql.offset();
  if (!sql.Accept({"TABLESAMPLE", "("})) return input;
  if (sql.At(")")) FailAt(sql.Since(begin), kEmptySample, "TABLESAMPLE needs a PERCENT, or a number of ROWS.");
  if (sql.Peek(1).Is(")"))
    FailAt(sql.OriginOf(sql.Peek()), kUnsupportedSample, "Write PERCENT or ROWS after the size.");
  if (!sql.At("BUCKET") && !sql.Peek(sql.At("-") ? 2 : 1).Is("PERCENT")) {
    UnresolvedLimit limit{.count = ParseExpr(sql)};
    sql.Expect("ROWS");
    ParseSampleEnd(sql);
    return MakePlan(std::move(limit), {std::move(input)}, sql.Since(begin));
  }
  const double fraction = ParseFraction(sql);
  const UnresolvedSample sample{.upper = fraction, .seed = ParseSampleEnd(sql)};
  const bool is_valid = fraction >= 0 && fraction <= 1;
  if (!is_valid) FailAt(sql.Since(begin), kFractionOutOfRange, "TABLESAMPLE takes from none to all of the rows.");
  return MakePlan(sample, {std::move(input)}, sql.Since(begin));
}

}  // namespace firesteel::core
