// na.fill(), na.drop() and na.replace(). NaN counts as missing.
#include <array>
#include <unordered_map>
#include <utility>

#include "analyzer/lowering.h"
#include "eval/binding.h"
#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNestedColumn{"UNSUPPORTED_FEATURE.REPLACE_NESTED_COLUMN", "0A000", ErrorKind::kUnsupported};

using NewValues = std::unordered_map<ColumnId, ExprPtr>;

Relation WithNewValues(Relation input, const NewValues& values) {
  Columns columns = input.scope->columns();
  std::vector<NamedExpr> computed;
  for (ColumnPtr& column : columns) {
    const auto found = values.find(column->attribute.id);
    if (found == values.end()) continue;
    computed.push_back(NameExpr(column->attribute.name, found->second));
    column = MakeColumn(computed.back().column);
  }
  return ReplaceColumns(std::move(input), std::move(columns), std::move(computed));
}

ColumnId TopLevelId(const Term& column) {
  if (column.column == nullptr) {
    Fail(kNestedColumn, "\"{}\" is a field, but only whole columns can be changed. Use withField().", column.text);
  }
  return column.column->attribute.id;
}

bool IsOfKind(const DataType& column, const Value& value) {
  const DataType& type = value.type();
  if (!type.IsNumeric() && !type.Is(TypeId::kString) && !type.Is(TypeId::kBoolean)) {
    Fail(kInvalidOperand, "The value must be a number, a string or a boolean, not {}.", type.ToSql());
  }
  return type.IsNumeric() ? column.IsNumeric() : column.Is(type.id());
}

ExprPtr Fill(ExprBinder& binder, const ExprPtr& column, const Value& value) {
  const DataType& type = column->type();
  const ExprPtr filler = BindCheckedCast(binder, MakeLiteral(value), type);
  if (!type.IsFloating()) return BindSql(binder, "coalesce(_1, _2)", {column, filler});
  return BindSql(binder, "coalesce(nanvl(_1, _3), _2)", {column, filler, MakeLiteral(Value::Null(type))});
}

Relation BindFill(const PlanBinder& query, const UnresolvedFillNulls& fill, const Plan& node) {
  const bool has_one_value = fill.values.size() == 1;
  if (fill.values.empty() || (!has_one_value && fill.values.size() != fill.columns.size())) {
    Fail(kInvalidOperand, "Filling takes one value, or one for each column.");
  }
  const Relation input = query.Bind(node.input());
  ExprBinder binder(query, input, Clause::kOther);
  const std::vector<Term> columns = BindColumnsOrAll(binder, fill.columns);
  NewValues filled;
  for (size_t i = 0; i < columns.size(); ++i) {
    const Term& column = columns[i];
    const Value& value = fill.values.at(has_one_value ? 0 : i);
    if (has_one_value && (column.column == nullptr || !IsOfKind(column.expr->type(), value))) continue;
    filled.emplace(TopLevelId(column), Fill(binder, column.expr, value));
  }
  return WithNewValues(input, filled);
}

/// Whether at least `least` of `tests` hold. The usual cases stay conjuncts that the optimizer can move.
ExprPtr AtLeast(ExprBinder& binder, int64_t least, std::vector<ExprPtr> tests) {
  if (std::cmp_equal(least, tests.size())) return MakeAnd(tests);
  if (least == 1 || tests.empty()) return least <= 0 ? MakeAnd({}) : MakeOr(tests);
  for (ExprPtr& test : tests) test = MakeCast(test, TypeId::kInt, binder.query.mode);
  // Added in pairs, so that a wide row does not make a deep expression.
  for (size_t i = 0; i + 1 < tests.size(); i += 2) {
    tests.push_back(MakeCall("+", {tests[i], tests[i + 1]}, binder.settings()));
  }
  return BindSql(binder, "_1 >= _2", {tests.back(), MakeLiteral(Value::Long(least))});
}

Relation BindDropNulls(const PlanBinder& query, const UnresolvedDropNulls& drop, const Plan& node) {
  Relation relation = query.Bind(node.input());
  ExprBinder binder(query, relation, Clause::kOther);
  std::vector<ExprPtr> present;
  for (const Term& column : BindColumnsOrAll(binder, drop.columns)) {
    const bool may_be_nan = column.expr->type().IsFloating();
    present.push_back(
        BindSql(binder, may_be_nan ? "_1 IS NOT NULL AND NOT isnan(_1)" : "_1 IS NOT NULL", {column.expr}));
  }
  const int64_t least = drop.min_present.value_or(std::ssize(present));
  relation.plan = MakePlan(Filter{AtLeast(binder, least, std::move(present))}, {relation.plan}, node.origin());
  return relation;
}

ExprPtr Replace(ExprBinder& binder, const ExprPtr& column, std::span<const Replacement> replacements) {
  // Spark takes every number as a DOUBLE. Whole numbers stay whole here, so that large ones are not confused.
  const auto widened = [&](const Value& value) {
    const bool stays = !value.type().IsNumeric() || (value.type().IsIntegral() && column->type().IsIntegral());
    return stays ? MakeLiteral(value) : MakeCast(MakeLiteral(value), TypeId::kDouble, binder.query.mode);
  };
  std::vector<ExprPtr> cases;
  bool nullable = column->nullable();
  for (const auto& [from, to] : replacements) {
    cases.push_back(MakeCall("=", {column, widened(from)}, binder.settings()));
    cases.push_back(BindCheckedCast(binder, widened(to), column->type()));
    nullable = nullable || cases.back()->nullable() || (column->type().IsIntegral() && to.type().IsNumeric());
  }
  cases.push_back(column);
  return MakeExpr(CaseWhen{}, std::move(cases), column->type(), nullable);
}

Relation BindReplace(const PlanBinder& query, const UnresolvedReplace& replace, const Plan& node) {
  const Relation input = query.Bind(node.input());
  ExprBinder binder(query, input, Clause::kOther);
  NewValues replaced;
  for (const Term& column : BindColumnsOrAll(binder, replace.columns)) {
    const ColumnId id = TopLevelId(column);
    if (replace.replacements.empty() || !IsOfKind(column.expr->type(), replace.replacements.front().from)) continue;
    replaced.emplace(id, Replace(binder, column.expr, replace.replacements));
  }
  return WithNewValues(input, replaced);
}

const std::array kRules{PlanRule(BindFill), PlanRule(BindDropNulls), PlanRule(BindReplace)};

}  // namespace
}  // namespace firesteel::core
