#include "optimizer/subqueries/subquery_joins.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "eval/binding.h"
#include "optimizer/expr_properties.h"
#include "optimizer/rules.h"
#include "optimizer/subqueries/decorrelate.h"
#include "optimizer/subqueries/searches.h"
#include "plan/memory_table.h"
#include "plan/python_nodes.h"
#include "plan/subqueries.h"

namespace firesteel::core {
namespace {

ExprPtr Boolean(bool value) { return MakeLiteral(Value::Boolean(value)); }

/// `value` where `condition`, which may be null, is true.
ExprPtr OnlyIf(const ExprPtr& condition, const ExprPtr& value, const ExprPtr& otherwise) {
  if (condition == nullptr) return value;
  return MakeExpr(CaseWhen{}, {condition, value, otherwise}, value->type(), value->nullable() || otherwise->nullable());
}

ExprPtr NullUnless(const ExprPtr& condition, const ExprPtr& value) {
  return OnlyIf(condition, value, MakeLiteral(Value::Null(value->type())));
}

std::vector<ExprPtr> ReferencesTo(std::span<const Attribute> columns) {
  std::vector<ExprPtr> references;
  for (const Attribute& column : columns) references.push_back(MakeColumnRef(column));
  return references;
}

/// The leaf of a SELECT without FROM.
bool IsEmptyRow(const Plan& node) {
  const auto* scan = node.As<Scan>();
  return scan != nullptr && IsOneRowTable(*scan->table);
}

bool KeepsFirstRow(const Plan& node) {
  const auto* limit = node.As<Limit>();
  return node.Is<Project>() || node.Is<Sort>() || (limit != nullptr && limit->offset == 0 && limit->count != 0);
}

bool GivesOneRow(const Plan& node) {
  return IsEmptyRow(node) || IsGlobalAggregate(node) || (KeepsFirstRow(node) && GivesOneRow(*node.input()));
}

/// Whether it gives one row, unless a filter drops that.
bool FiltersOneRow(const Plan& node) {
  return IsEmptyRow(node) || IsGlobalAggregate(node) ||
         ((KeepsFirstRow(node) || node.Is<Filter>()) && FiltersOneRow(*node.input()));
}

bool FiltersGeneratedRows(const Plan& node) {
  return IsGenerator(node) || ((node.Is<Project>() || node.Is<Filter>()) && FiltersGeneratedRows(*node.input()));
}

/// A plan that has rows exactly when `query` has.
PlanPtr WithoutValues(PlanPtr query) {
  while (KeepsFirstRow(*query) || (query->Is<Aggregate>() && !IsGlobalAggregate(*query))) query = query->input();
  return query;
}

/// The columns that a Project does not just pass on.
std::vector<NamedExpr> ComputedColumns(const Plan& node) {
  std::vector<NamedExpr> columns = node.As<Project>()->columns;
  ColumnSet known = IdsOf(node.input()->output());
  std::erase_if(columns, [&](const NamedExpr& named) { return !known.insert(named.column.id).second; });
  return columns;
}

/// A generator of the empty row, perhaps renamed, that gives a row of NULLs where it gave none. Else nullptr.
PlanPtr AsOuterGenerator(const PlanPtr& node) {
  if (const auto* project = node->As<Project>()) {
    const ColumnSet generated = IdsOf(node->input()->output());
    const bool only_renames = std::ranges::all_of(project->columns, [&](const NamedExpr& named) {
      return named.expr->Is<ColumnRef>() && ReadsOnly(*named.expr, generated);
    });
    const PlanPtr input = only_renames ? AsOuterGenerator(node->input()) : nullptr;
    return input != nullptr ? node->WithInputs({input}) : nullptr;
  }
  const auto with_outer = [&](auto generator) {
    generator.outer = true;
    return IsEmptyRow(*node->input()) ? MakePlan(std::move(generator), node->inputs(), node->origin()) : nullptr;
  };
  if (const auto* generate = node->As<Generate>()) return with_outer(*generate);
  if (const auto* generate = node->As<PythonGenerate>()) return with_outer(*generate);
  return nullptr;
}

/// Makes `outer` give each of `exprs` as a column, and replaces it with a reference to that.
PlanPtr WithOperands(const PlanPtr& outer, std::span<ExprPtr> exprs) {
  std::vector<NamedExpr> computed;
  for (ExprPtr& expr : exprs) {
    if (IsTrivial(*expr)) continue;
    computed.push_back(NameExpr("operand", expr));
    expr = MakeColumnRef(computed.back().column);
  }
  return WithColumns(outer, std::move(computed));
}

/// Whether it is m[key] or the like, of a map that the outer query gives.
bool ReadsOuterMap(const Expr& expr) {
  if (!expr.Is<Call>() && !expr.Is<GetField>()) return false;
  if (expr.children().empty() || expr.child()->type().IsOrderable()) return false;
  if (!expr.child()->Is<OuterRef>() && !ReadsOuterMap(*expr.child())) return false;
  const bool is_lookup = expr.child()->type().Is(TypeId::kMap) || expr.Is<GetField>();
  return is_lookup && expr.deterministic() &&
         std::ranges::all_of(expr.children() | std::views::drop(1), &Expr::foldable);
}

ExprPtr WithArguments(const ExprPtr& expr, std::span<const ExprPtr> arguments) {
  return RewriteDown(expr, [&](const ExprPtr& part) {
    return part->Is<OuterRef>() ? arguments[part->As<OuterRef>()->index] : nullptr;
  });
}

/// A map cannot be a key of a join, but what the query looks up in it can. Each such value becomes a further argument.
PlanPtr WithLookupsAsArguments(const PlanPtr& query, std::vector<ExprPtr>& arguments) {
  if (std::ranges::all_of(arguments, [](const ExprPtr& argument) { return argument->type().IsOrderable(); }))
    return query;
  const ExprRewriter as_argument = [&](const ExprPtr& part) -> ExprPtr {
    if (!ReadsOuterMap(*part)) return nullptr;
    arguments.push_back(WithArguments(part, arguments));
    return MakeExpr(OuterRef{arguments.size() - 1}, {}, part->type(), part->nullable(), part->origin());
  };
  return RewriteUp(query, [&](const PlanPtr& node) {
    return RewriteExprs(node, [&](const ExprPtr& expr) { return RewriteDown(expr, as_argument); });
  });
}

class SubqueryJoiner {
 public:
  /// `operands` are the query's arguments, then the values that IN looks for.
  SubqueryJoiner(const PlanPtr& outer, const PlanPtr& query, std::vector<ExprPtr> operands, const Settings& settings)
      : written_operands_(operands.size()),
        operands_(std::move(operands)),
        query_(WithLookupsAsArguments(query, operands_)),
        plan_(WithOperands(outer, operands_)),
        correlation_(plan_, settings) {
    query_ = Instantiate(query_);
  }

  PlanPtr Finish() {
    const PlanPtr body = candidates_.has_value() ? candidates_->Provide(plan_) : plan_;
    return correlation_.outer_rows().is_read() ? correlation_.outer_rows().ProvideInPlace(body) : body;
  }

  ExprPtr Scalar(const Origin& origin) {
    const ExprPtr value = MakeColumnRef(query_->output().front());
    if (FiltersOneRow(*query_)) return NullUnless(JoinOneRow(query_), value);
    const Aggregate first_and_count{
        .aggregates = {
            {.column = NewAttribute("first", value->type()), .function = "first", .arguments = {value, Boolean(false)}},
            {.column = NewAttribute("count", TypeId::kLong, /*nullable=*/false),
             .function = "count",
             .arguments = {MakeLiteral(Value::Int(1))}}}};
    const PlanPtr rows = IsCorrelated(*query_) ? query_ : MakePlan(Limit{.count = 2}, {query_});
    const PlanPtr summary = MakePlan(first_and_count, {rows});
    JoinOneRow(summary);
    return MakeExpr(OnlyValue{}, ReferencesTo(summary->output()), value->type(), /*nullable=*/true, origin);
  }

  ExprPtr Exists() {
    const PlanPtr rows = WithoutValues(query_);
    if (!FiltersOneRow(*rows)) return Mark(Decorrelate(rows, correlation_));
    return OnlyIf(JoinOneRow(rows), Boolean(true), Boolean(false));
  }

  /// `if_unknown` stands for NULL.
  ExprPtr In(bool if_unknown) {
    if (FiltersOneRow(*query_)) {
      const ExprPtr equal = MakeExpr(Coalesce{}, {MakeAnd(Equalities()), Boolean(if_unknown)}, TypeId::kBoolean, false);
      return OnlyIf(JoinOneRow(query_), equal, Boolean(false));
    }
    std::vector<ExprPtr> marks;
    for (const Decorrelated& rows : Matches(/*or_possible=*/if_unknown)) marks.push_back(Mark(rows));
    return MakeOr(marks);
  }

  void FilterByExists(bool wanted) {
    const PlanPtr rows = WithoutValues(query_);
    if (FiltersOneRow(*rows)) {
      FilterByValue(Exists(), wanted);
    } else {
      Match(wanted ? JoinType::kSemi : JoinType::kAnti, Decorrelate(rows, correlation_));
    }
  }

  void FilterByIn(bool wanted) {
    if (FiltersOneRow(*query_)) {
      FilterByValue(In(/*if_unknown=*/!wanted), wanted);
      return;
    }
    for (Decorrelated& rows : Matches(/*or_possible=*/!wanted))
      Match(wanted ? JoinType::kSemi : JoinType::kAnti, std::move(rows));
  }

  /// Gives the values of the query's columns.
  std::vector<ExprPtr> Lateral(bool keeps_unmatched) {
    std::vector<ExprPtr> values = ReferencesTo(query_->output());
    if (!keeps_unmatched) {
      JoinRows(query_);
    } else if (FiltersOneRow(*query_)) {
      const ExprPtr has_row = JoinOneRow(query_);
      for (ExprPtr& value : values) value = NullUnless(has_row, value);
    } else if (const PlanPtr generator = AsOuterGenerator(query_)) {
      JoinRows(generator);
    } else {
      const Decorrelated rows = Decorrelate(query_, correlation_);
      plan_ = MakeJoin(JoinType::kLeft, plan_, rows.plan, correlation_.Conditions(rows));
    }
    return values;
  }

 private:
  /// A copy with columns of its own, which reads the outer columns directly.
  PlanPtr Instantiate(const PlanPtr& query) const {
    std::unordered_map<ColumnId, ColumnId> renamed;
    PlanPtr copy = WithNewColumnIds(query, renamed);
    if (!HasOuterRefs(*copy)) return copy;
    copy = RewriteUp(copy, [&](const PlanPtr& node) {
      return RewriteExprs(node, [&](const ExprPtr& expr) { return WithArguments(expr, operands_); });
    });
    // This finds the key in (k = outer.k AND a) OR (k = outer.k AND b).
    return SimplifyExpressions(copy, correlation_.settings());
  }

  bool IsCorrelated(const Plan& plan) const { return !correlation_.OuterColumnsOf(plan).empty(); }

  ExprPtr Call(std::string_view function, const ExprPtr& argument) const {
    return MakeCall(function, {argument}, correlation_.settings());
  }

  void FilterByValue(const ExprPtr& value, bool wanted) {
    plan_ = MakePlan(Filter{wanted ? value : Call("not", value)}, {plan_});
  }

  /// Computes a plan that FiltersOneRow beside each outer row. Gives whether the row is there; nullptr if it always is.
  ExprPtr JoinOneRow(const PlanPtr& node) {
    if (IsEmptyRow(*node)) return nullptr;
    if (GivesOneRow(*node) && !IsCorrelated(*node)) {
      plan_ = MakePlan(Join{.build_side = JoinSide::kRight}, {plan_, node});
      return nullptr;
    }
    if (node->Is<Aggregate>()) {
      plan_ = JoinWithAggregate(plan_, node, correlation_);
      return nullptr;
    }
    ExprPtr has_row = JoinOneRow(node->input());
    if (const auto* filter = node->As<Filter>()) {
      has_row = OnlyIf(has_row, filter->predicate, Boolean(false));
      plan_ = WithOperands(plan_, {&has_row, 1});
    } else if (node->Is<Project>()) {
      std::vector<NamedExpr> columns = ComputedColumns(*node);
      for (NamedExpr& named : columns) {
        named.expr = NullUnless(has_row, named.expr);
        named.column.nullable = named.expr->nullable();
      }
      plan_ = WithColumns(plan_, std::move(columns));
    }
    return has_row;
  }

  /// An inner lateral join. What works row by row is done after the join, where the outer columns are at hand.
  void JoinRows(const PlanPtr& node) {
    if (FiltersOneRow(*node)) {
      if (const ExprPtr has_row = JoinOneRow(node)) FilterByValue(has_row, /*wanted=*/true);
    } else if (node->Is<Project>() && IsCorrelated(*node)) {
      JoinRows(node->input());
      plan_ = WithColumns(plan_, ComputedColumns(*node));
    } else if (FiltersGeneratedRows(*node) && IsCorrelated(*node)) {
      JoinRows(node->input());
      plan_ = node->WithInputs({plan_});
    } else {
      const Decorrelated rows = Decorrelate(node, correlation_);
      plan_ = MakeJoin(JoinType::kInner, plan_, rows.plan, correlation_.Conditions(rows));
    }
  }

  bool ComparesOnlyKeys(const Decorrelated& rows) const {
    return std::ranges::none_of(rows.others, [&](const ExprPtr& test) { return correlation_.ReadsInner(*test); });
  }

  /// Without keys, the join looks through the subquery's rows for each outer row, until one matches.
  PlanPtr JoinWith(JoinType type, const PlanPtr& left, const Decorrelated& rows, const Definitions& stand_ins) const {
    const std::vector<ExprPtr> conditions = SubstituteAll(correlation_.Conditions(rows), stand_ins);
    Join join{.type = type, .condition = conditions.empty() ? nullptr : MakeAnd(conditions)};
    if (rows.keys.empty()) join.build_side = JoinSide::kRight;
    return MakePlan(std::move(join), {left, rows.plan});
  }

  void Match(JoinType type, Decorrelated rows) {
    if (rows.keys.empty()) {
      if (ComparesOnlyKeys(rows)) rows.plan = MakePlan(Limit{.count = 1}, {rows.plan});
      rows = OnlyExtremes(rows, correlation_).value_or(rows);
    }
    plan_ = JoinWith(type, plan_, rows, {});
  }

  /// At most one row for each outer row, which has one if it had any.
  Decorrelated OneRowEach(Decorrelated rows) {
    if (std::optional<Decorrelated> extremes = OnlyExtremes(rows, correlation_)) return *std::move(extremes);
    if (!ComparesOnlyKeys(rows)) {
      Decorrelated domain = correlation_.Domain(correlation_.OuterColumnsOf(correlation_.Conditions(rows)));
      domain.plan = JoinWith(JoinType::kSemi, domain.plan, rows, StandIns(domain));
      return domain;
    }
    Aggregate distinct;
    for (const Attribute& key : rows.KeyColumns()) distinct.keys.push_back(PassThrough(key));
    rows.plan =
        rows.keys.empty() ? MakePlan(Limit{.count = 1}, {rows.plan}) : MakePlan(std::move(distinct), {rows.plan});
    return rows;
  }

  /// Whether an outer row has any of `rows`.
  ExprPtr Mark(const Decorrelated& rows) {
    Decorrelated marked = OneRowEach(rows);
    const NamedExpr mark{NewAttribute("exists", TypeId::kBoolean), Boolean(true)};
    marked.plan = WithColumns(marked.plan, {mark});
    plan_ = JoinWith(JoinType::kLeft, plan_, marked, {});
    return Call("isnotnull", MakeColumnRef(mark.column));
  }

  std::span<const ExprPtr> SoughtValues() const {
    return std::span(operands_).first(written_operands_).last(query_->output().size());
  }

  std::vector<ExprPtr> Equalities() const {
    std::vector<ExprPtr> equalities;
    for (const Attribute& column : query_->output()) {
      equalities.push_back(correlation_.Equals(SoughtValues()[equalities.size()], MakeColumnRef(column)));
    }
    return equalities;
  }

  /// For IN: the rows that equal the sought values, and then perhaps those that might but for a NULL.
  std::vector<Decorrelated> Matches(bool or_possible) {
    std::vector<std::vector<ExprPtr>> tests;
    if (or_possible) tests = TestsForUnknownEquality(SoughtValues(), ReferencesTo(query_->output()), correlation_);
    tests.insert(tests.begin(), Equalities());
    const Decorrelated candidates = Decorrelate(query_, correlation_);
    if (tests.size() > 1) candidates_.emplace(candidates.plan);
    std::vector<Decorrelated> matches;
    for (const std::vector<ExprPtr>& conjuncts : tests) {
      Definitions copies;
      Decorrelated& rows = matches.emplace_back(candidates_.has_value() ? candidates_->Read(copies) : candidates.plan);
      correlation_.Restrict(rows, SubstituteAll(conjuncts, copies));
      correlation_.Restrict(rows, SubstituteAll(correlation_.Conditions(candidates), copies));
    }
    return matches;
  }

  size_t written_operands_;
  std::vector<ExprPtr> operands_;
  PlanPtr query_;
  PlanPtr plan_;  ///< The outer rows, with what has been joined to them so far.
  Correlation correlation_;
  std::optional<SharedPlan> candidates_;
};

}  // namespace

ExprPtr JoinForValue(PlanPtr& outer, const Expr& expr, bool is_negated, const Settings& settings) {
  const Subquery& subquery = *expr.As<Subquery>();
  SubqueryJoiner joiner(outer, subquery.query, expr.children(), settings);
  ExprPtr value;
  if (subquery.kind == SubqueryKind::kScalar) {
    value = joiner.Scalar(expr.origin());
  } else {
    value = subquery.kind == SubqueryKind::kExists ? joiner.Exists() : joiner.In(/*if_unknown=*/is_negated);
  }
  outer = joiner.Finish();
  // The type of a call such as array(x) depends on this.
  return std::make_shared<Expr>(value->payload(), value->children(), expr.type(), expr.nullable(), value->origin());
}

PlanPtr JoinAsFilter(const PlanPtr& outer, const Expr& expr, bool wanted, const Settings& settings) {
  const Subquery& subquery = *expr.As<Subquery>();
  SubqueryJoiner joiner(outer, subquery.query, expr.children(), settings);
  if (subquery.kind == SubqueryKind::kExists) {
    joiner.FilterByExists(wanted);
  } else {
    joiner.FilterByIn(wanted);
  }
  return joiner.Finish();
}

PlanPtr JoinLaterally(const Plan& node, const Settings& settings) {
  const LateralJoin& join = *node.As<LateralJoin>();
  SubqueryJoiner joiner(node.input(), join.query, join.arguments, settings);
  Project project;
  for (const Attribute& column : node.input()->output()) project.columns.push_back(PassThrough(column));
  for (ExprPtr& value : joiner.Lateral(join.outer)) {
    project.columns.push_back({node.output()[project.columns.size()], std::move(value)});
  }
  return MakePlan(std::move(project), {joiner.Finish()}, node.origin());
}

}  // namespace firesteel::core
