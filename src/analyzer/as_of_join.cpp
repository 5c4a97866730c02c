// An as-of join puts the rows of both sides in one list by time, and a window hands each left row the right row that
// comes last before it. So it costs a sort, not a comparison of all pairs.
#include <algorithm>
#include <utility>

#include "analyzer/lowering.h"
#include "eval/evaluator.h"
#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

using Direction = UnresolvedAsOfJoin::Direction;

constexpr ErrorClass kToleranceNotConstant{"AS_OF_JOIN.TOLERANCE_IS_UNFOLDABLE", "42604", ErrorKind::kAnalysis};
constexpr ErrorClass kNegativeTolerance{"AS_OF_JOIN.TOLERANCE_IS_NON_NEGATIVE", "42604", ErrorKind::kAnalysis};

struct Side {
  PlanPtr plan;
  std::vector<ExprPtr> places;  ///< The keys, then the time.
};

/// Gives each operand of `comparison` to the side that it reads.
void AddComparison(const Expr& comparison, Side& left, Side& right) {
  const auto reads_only = [&](size_t operand, const Side& side) {
    const ColumnSet columns = IdsOf(side.plan->output());
    return !AnyExpr(*comparison.child(operand), [&](const Expr& part) {
      return part.Is<ColumnRef>() && !columns.contains(part.As<ColumnRef>()->id);
    });
  };
  if (IsCallTo(comparison, "=") || IsCallTo(comparison, "<=>")) {
    for (const size_t on_left : {0U, 1U}) {
      if (!reads_only(on_left, left) || !reads_only(1 - on_left, right)) continue;
      left.places.push_back(comparison.child(on_left));
      right.places.push_back(comparison.child(1 - on_left));
      return;
    }
  }
  Fail(kUnsupportedFeature, "An as-of join takes one time from each side, and only equalities between the sides.");
}

/// The columns of the list are the places, a tuple of the left row, and a tuple of the right row and its time.
class Timeline {
 public:
  Timeline(ExprBinder& binder, const Side& left, const Side& right) : binder_(binder), places_(left.places.size()) {
    const ExprPtr left_row = RowOf(left);
    const ExprPtr right_row = RowOf(right);
    const Inputs sides{Contribute(left, left_row, MakeLiteral(Value::Null(right_row->type()))),
                       Contribute(right, MakeLiteral(Value::Null(left_row->type())), right_row)};
    Union all;
    for (const Attribute& column : sides[0]->output()) all.columns.push_back(NewAttribute(column.name, column.type));
    plan_ = MakePlan(std::move(all), sides);
  }

  const PlanPtr& plan() const { return plan_; }
  ExprPtr time() const { return Column(places_ - 1); }
  ExprPtr left_row() const { return Column(places_); }

  /// Adds a column with the nearest right row in one direction, and gives a reference to it.
  ExprPtr Look(bool backward, bool allows_equal_times) {
    const ExprPtr right_row = Column(places_ + 1);
    const ExprPtr is_left = BindSql(binder_, "_1 IS NULL", {right_row});
    Window window{.order_by = {{time(), {.ascending = backward}}, {is_left, {.ascending = allows_equal_times}}}};
    for (size_t key = 0; key + 1 < places_; ++key) window.partition_by.push_back(Column(key));
    window.calls.push_back({.column = NewAttribute("nearest", right_row->type()),
                            .function = "last",
                            .arguments = {right_row, MakeLiteral(Value::Boolean(true))},
                            .upper = {.kind = FrameBound::Kind::kRows}});
    plan_ = MakePlan(std::move(window), {plan_});
    return MakeColumnRef(plan_->output().back());
  }

 private:
  ExprPtr Column(size_t index) const { return MakeColumnRef(plan_->output()[index]); }

  ExprPtr RowOf(const Side& side) const {
    std::vector<ExprPtr> fields;
    for (const Attribute& column : side.plan->output()) fields.push_back(MakeColumnRef(column));
    fields.push_back(side.places.back());
    return MakeTuple(binder_.query, fields);
  }

  static PlanPtr Contribute(const Side& side, const ExprPtr& left_row, const ExprPtr& right_row) {
    Project project;
    for (const ExprPtr& place : side.places) project.columns.push_back(NameExpr("place", place));
    project.columns.push_back(NameExpr("left", left_row));
    project.columns.push_back(NameExpr("right", right_row));
    return MakePlan(std::move(project), {side.plan});
  }

  ExprBinder& binder_;
  size_t places_;
  PlanPtr plan_;
};

ExprPtr TimeOf(const ExprPtr& row) { return TupleField(row, row->type().fields().size() - 1); }

ExprPtr BindTolerance(ExprBinder& binder, const ExprPtr& written) {
  const Term tolerance = binder.Bind(written);
  if (!tolerance.expr->foldable()) Fail(kToleranceNotConstant, "The tolerance must be a constant.");
  const Value is_valid = EvaluateConstant(BindSql(binder, "_1 >= _1 - _1", {tolerance.expr}), binder.settings());
  if (is_valid.is_null() || !is_valid.AsBoolean()) Fail(kNegativeTolerance, "The tolerance cannot be negative.");
  return tolerance.expr;
}

/// The right row that goes with each left row of `timeline`, or NULL.
ExprPtr FindMatch(ExprBinder& binder, const UnresolvedAsOfJoin& written, Timeline& timeline) {
  const ExprPtr time = timeline.time();
  ExprPtr match = timeline.Look(written.direction != Direction::kForward, written.allows_equal_times);
  if (written.direction == Direction::kNearest) {
    const ExprPtr later = timeline.Look(/*backward=*/false, written.allows_equal_times);
    match = BindSql(binder, "if(_1 IS NULL OR _4 - _5 < _5 - _2, _3, _1)",
                    {match, TimeOf(match), later, TimeOf(later), time});
  }
  if (written.tolerance == nullptr) return match;
  const std::string_view sql = written.allows_equal_times ? "CASE WHEN _2 >= _3 - _4 AND _2 <= _3 + _4 THEN _1 END"
                                                          : "CASE WHEN _2 > _3 - _4 AND _2 < _3 + _4 THEN _1 END";
  return BindSql(binder, sql, {match, TimeOf(match), time, BindTolerance(binder, written.tolerance)});
}

/// The sides of `join`, whose condition ends with the equality of the times. Right rows that can match none are gone.
std::pair<Side, Side> SplitJoin(ExprBinder& binder, const Plan& join) {
  Side left{join.input(0)};
  Side right{join.input(1)};
  for (const ExprPtr& conjunct : Conjuncts(join.As<Join>()->condition)) {
    AddComparison(*conjunct, left, right);
    if (!IsCallTo(*conjunct, "=")) continue;
    right.plan = MakePlan(Filter{BindSql(binder, "_1 IS NOT NULL", {right.places.back()})}, {right.plan});
  }
  return {std::move(left), std::move(right)};
}

/// Unlike in other joins, the columns that both sides are joined by stay two, each in its place.
ScopePtr WithBothKeys(const Relation& joined) {
  ColumnSet compared;
  CollectColumns(*joined.plan->As<Join>()->condition, compared);
  Columns columns = joined.scope->columns();
  std::ranges::copy_if(joined.scope->hidden(), std::back_inserter(columns),
                       [&](const ColumnPtr& column) { return compared.contains(column->attribute.id); });
  std::unordered_map<ColumnId, size_t> places;
  for (const Attribute& column : joined.plan->output()) places.emplace(column.id, places.size());
  std::ranges::stable_sort(columns, {}, [&](const ColumnPtr& column) { return places.at(column->attribute.id); });
  return MakeScope(std::move(columns));
}

Relation BindAsOfJoin(const PlanBinder& query, const UnresolvedAsOfJoin& written, const Plan& node) {
  if (written.join.type != JoinType::kInner && written.join.type != JoinType::kLeft) {
    Fail(kInvalidOperand, "An as-of join is inner or left.");
  }
  // An ordinary join gives the names, the keys and the columns. Its plan is then replaced.
  UnresolvedJoin ordinary = written.join;
  const ExprPtr same_time = MakeUnresolvedCall("=", {written.left_time, written.right_time});
  ordinary.condition =
      ordinary.condition == nullptr ? same_time : MakeUnresolved(And{}, {ordinary.condition, same_time});
  Relation relation = query.Bind(MakePlan(ordinary, node.inputs(), node.origin()));
  if (!ordinary.using_columns.empty()) relation.scope = WithBothKeys(relation);
  ExprBinder binder(query, relation, Clause::kOther);
  ColumnRenames renames;
  const auto [left, right] = SplitJoin(binder, *WithNewColumnIds(relation.plan, renames));

  Timeline timeline(binder, left, right);
  const NamedExpr match = NameExpr("match", FindMatch(binder, written, timeline));
  PlanPtr plan = MakePlan(Filter{BindSql(binder, "_1 IS NOT NULL", {timeline.left_row()})}, {timeline.plan()});
  plan = AppendColumns(plan, {match});
  const ExprPtr right_row = MakeColumnRef(match.column);
  if (ordinary.type == JoinType::kInner)
    plan = MakePlan(Filter{BindSql(binder, "_1 IS NOT NULL", {right_row})}, {plan});

  Project result;
  const size_t left_width = left.plan->output().size();
  ColumnSet defined;
  for (size_t index = 0; index < relation.plan->output().size(); ++index) {
    const Attribute& column = relation.plan->output()[index];
    if (!defined.insert(column.id).second) continue;
    result.columns.push_back({column, index < left_width ? TupleField(timeline.left_row(), index)
                                                         : TupleField(right_row, index - left_width)});
  }
  relation.plan = MakePlan(std::move(result), {plan}, node.origin());
  return relation;
}

const PlanRule kAsOfJoinRule(BindAsOfJoin);

}  // namespace
}  // namespace firesteel::core
