#include "analyzer/time_windows.h"

#include <utility>

#include "analyzer/analyzer.h"
#include "analyzer/calls.h"
#include "catalog/names.h"
#include "plan/pipes.h"

namespace firesteel::core {
namespace {

using BoundKind = UnresolvedFrameBound::Kind;

constexpr ErrorClass kSeveralTimeWindows{"UNSUPPORTED_FEATURE.MULTIPLE_TIME_WINDOWS", "0A000", ErrorKind::kAnalysis};

bool Calls(const Expr& expr, std::string_view function) {
  const auto* call = expr.As<UnresolvedCall>();
  return call != nullptr && EqualsIgnoreCase(call->name, function);
}

/// The one time window of the node, which may be written several times; or nullptr.
ExprPtr FindTimeWindow(const PlanBinder& query, const Plan& node) {
  ExprPtr found;
  const auto note = [&](const ExprPtr& part) -> ExprPtr {
    query.analysis.CountNode();
    if (!Calls(*part, "window") && !Calls(*part, "session_window")) return nullptr;
    if (found != nullptr && *found != *part) {
      FailAt(part->origin(), kSeveralTimeWindows, "One SELECT can have only one time window. Use a step for each.");
    }
    return found = part;
  };
  ForEachExpr(node, [&](const ExprPtr& expr) { RewriteDown(expr, note); });
  return found;
}

/// Lets the returned name, and no star or other name, reach a column that the plan gives.
ExprPtr Hide(Relation& relation, const Attribute& column) {
  const std::string qualifier = Format("__hidden{}", std::to_underlying(column.id));
  Columns hidden = relation.scope->hidden();
  hidden.push_back(MakeColumn(column, {qualifier}));
  relation.scope = MakeScope(relation.scope->columns(), std::move(hidden));
  return MakeUnresolved(UnresolvedColumn{{qualifier, column.name}});
}

/// Adds a row for each window, and gives the windows' column.
Attribute AddWindows(const PlanBinder& query, Relation& relation, const Expr& call) {
  Definitions definitions;
  ExprBinder binder(query, relation, Clause::kOther);
  binder.definitions = &definitions;
  const Generate generate = BindGenerator(binder, call, /*outer=*/false, {});
  relation.plan = MakePlan(generate, {definitions.Provide(relation.plan, generate.arguments)}, call.origin());
  return generate.columns.front();
}

/// Adds a hidden column, described by `like`, and gives its name.
ExprPtr Compute(const PlanBinder& query, Relation& relation, const ExprPtr& value, Attribute like) {
  Definitions definitions;
  ExprBinder binder(query, relation, Clause::kSelect);
  binder.definitions = &definitions;
  const ExprPtr expr = binder.Bind(value).expr;
  like.id = NewColumnId();
  like.type = expr->type();
  relation.plan = AppendColumns(definitions.Provide(relation.plan, {&expr, 1}), {{like, expr}});
  return Hide(relation, like);
}

ExprPtr Text(std::string text) { return MakeLiteral(Value::String(std::move(text))); }

ExprPtr MaxOver(const ExprPtr& value, WindowSpec spec) {
  return MakeUnresolved(UnresolvedWindow{std::move(spec)}, {MakeUnresolvedCall("max", {value})});
}

/// Gives each row the union of the sessions that its own touches, directly or not, among the rows with equal `keys`.
ExprPtr MergeSessions(const PlanBinder& query, Relation& relation, const Attribute& own, std::vector<ExprPtr> keys) {
  const ExprPtr session = Hide(relation, own);
  const ExprPtr start = MakeUnresolved(UnresolvedExtract{}, {session, Text("start")});
  const ExprPtr end = MakeUnresolved(UnresolvedExtract{}, {session, Text("end")});
  const WindowSpec so_far{.partition_by = keys, .order_by = {{start, {.ascending = true, .nulls_first = true}}}};
  WindowSpec before = so_far;
  before.frame = {.lower = {BoundKind::kUnboundedPreceding},
                  .upper = {BoundKind::kPreceding, MakeLiteral(Value::Int(1))}};

  const ExprPtr open_until = Compute(query, relation, MaxOver(end, before), {.name = "open_until"});
  const ExprPtr start_if_new =
      MakeUnresolvedCall("if", {MakeUnresolvedCall("<=", {start, open_until}), MakeLiteral(Value()), start});
  const ExprPtr first = Compute(query, relation, MaxOver(start_if_new, so_far), {.name = "first"});
  keys.push_back(first);
  const ExprPtr last = MaxOver(end, {.partition_by = std::move(keys)});
  return Compute(query, relation, MakeUnresolvedCall("named_struct", {Text("start"), first, Text("end"), last}), own);
}

/// The keys of GROUP BY, with items in place of their positions.
std::vector<ExprPtr> WrittenKeys(const Plan& node) {
  if (const auto* pipe = node.As<UnresolvedPipe>()) return pipe->keys;
  const auto* select = node.As<UnresolvedSelect>();
  if (select == nullptr || !select->group_by.has_value()) return {};
  std::vector<ExprPtr> keys = select->group_by->keys;
  for (ExprPtr& key : keys) {
    const int64_t position = select->from_sql ? AsPosition(*key).value_or(0) : 0;
    if (position >= 1 && std::cmp_less_equal(position, select->items.size())) {
      key = select->items[static_cast<size_t>(position - 1)];
    }
  }
  return keys;
}

/// The keys of GROUP BY that do not hold `call`. Nothing if none holds it.
std::optional<std::vector<ExprPtr>> KeysBeside(const Expr& call, const Plan& node) {
  std::vector<ExprPtr> others = WrittenKeys(node);
  const auto holds_call = [&](const ExprPtr& key) {
    return AnyExpr(*key, [&](const Expr& part) { return part == call; });
  };
  if (std::erase_if(others, holds_call) == 0) return std::nullopt;
  return others;
}

}  // namespace

PlanPtr ComputeTimeWindowsBelow(const PlanBinder& query, const Plan& node) {
  const ExprPtr call = FindTimeWindow(query, node);
  if (call == nullptr) return nullptr;
  Relation relation = query.Bind(node.input());
  const Attribute column = AddWindows(query, relation, *call);
  const auto keys = Calls(*call, "session_window") ? KeysBeside(*call, node) : std::nullopt;
  ExprPtr window = keys.has_value() ? MergeSessions(query, relation, column, *keys) : Hide(relation, column);

  // SELECT window.start ... GROUP BY window(...) names the new column, unless the input has one of that name.
  const bool has_name = relation.scope->PositionsOf(column.name, query.case_sensitive).empty();
  const auto replace = [&](const ExprPtr& part) -> ExprPtr {
    if (*part == *call) return window;
    const auto* name = part->As<UnresolvedColumn>();
    if (!has_name || name == nullptr || !SameName(name->parts.front(), column.name, query.case_sensitive))
      return nullptr;
    UnresolvedColumn qualified = *name;
    qualified.parts.insert(qualified.parts.begin(), window->As<UnresolvedColumn>()->parts.front());
    return MakeUnresolved(std::move(qualified), {}, part->origin());
  };
  const PlanPtr input = AsLeaf({.relation = std::make_shared<Relation>(std::move(relation))});
  return RewriteExprs(node.WithInputs({input}), [&](const ExprPtr& expr) { return RewriteDown(expr, replace); });
}

}  // namespace firesteel::core
