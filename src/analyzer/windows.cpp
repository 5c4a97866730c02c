#include <algorithm>
#include <array>

#include "analyzer/calls.h"
#include "analyzer/python_calls.h"
#include "analyzer/window_frames.h"
#include "analyzer/within_group.h"
#include "catalog/names.h"
#include "eval/binding.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnknownWindow{"MISSING_WINDOW_SPECIFICATION", "42P20", ErrorKind::kAnalysis};
constexpr ErrorClass kNotAWindowFunction{"UNSUPPORTED_EXPR_FOR_WINDOW", "42P20", ErrorKind::kAnalysis};
constexpr ErrorClass kDistinctWindow{"DISTINCT_WINDOW_FUNCTION_UNSUPPORTED", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kWindowNeedsOrder{"WINDOW_FUNCTION_FRAME_NOT_ORDERED", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kFrameIsFixed{"WINDOW_FUNCTION_AND_FRAME_MISMATCH", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kNeedsWholePartition{"INVALID_WINDOW_SPEC_FOR_AGGREGATION_FUNC", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kNotPartitionable{"EXPRESSION_TYPE_IS_NOT_ORDERABLE", "42822", ErrorKind::kAnalysis};

const WindowSpec& ResolveSpec(const ExprBinder& binder, const WindowSpec& written) {
  const WindowSpec* spec = &written;
  // One window may name another. More steps than there are windows means that they form a circle.
  for (size_t steps = 0; !spec->reference.empty(); ++steps) {
    const auto named = std::ranges::find_if(binder.windows, [&](const NamedWindow& window) {
      return SameName(window.name, spec->reference, binder.query.case_sensitive);
    });
    if (named == binder.windows.end() || steps == binder.windows.size()) {
      Fail(kUnknownWindow, "No WINDOW clause defines the window {}.", QuoteName(spec->reference));
    }
    spec = &named->spec;
  }
  return *spec;
}

/// Binds PARTITION BY and ORDER BY into `window`, and gives the text of each that is there.
std::vector<std::string> BindKeys(ExprBinder& binder, const WindowSpec& spec, Window& window) {
  std::vector<std::string> clauses;
  const std::vector<Term> partition = binder.BindList(spec.partition_by);
  for (const Term& key : partition) {
    if (!key.expr->type().IsOrderable()) {
      Fail(kNotPartitionable, "Cannot partition by \"{}\", which is {}.", key.text, key.expr->type().ToSql());
    }
    window.partition_by.push_back(key.expr->deterministic() ? key.expr : binder.definitions->Define(key.expr));
  }
  if (!partition.empty()) clauses.push_back("PARTITION BY " + JoinText(TextsOf(partition), ", "));

  std::vector<std::string> order;
  for (const auto& [written, direction] : spec.order_by) {
    const Term key = binder.Bind(written);
    CheckSortable(key, written->origin());
    window.order_by.push_back({key.expr->deterministic() ? key.expr : binder.definitions->Define(key.expr), direction});
    order.push_back(SortKeyText(key, direction));
  }
  if (!order.empty()) clauses.push_back("ORDER BY " + JoinText(order, ", "));
  return clauses;
}

struct BoundCall {
  WindowCall call;  ///< Its column is named by the call's text.
  std::optional<std::string> fixed_frame;
  bool needs_order = false;
};

BoundCall BindAggregateOver(ExprBinder& binder, const Expr& node) {
  AggregateCall aggregate = BindAggregateCall(binder, node);
  if (aggregate.distinct)
    Fail(kDistinctWindow, "DISTINCT cannot be used with OVER, as in \"{}\".", aggregate.column.name);
  return {.call = {.column = std::move(aggregate.column),
                   .function = std::move(aggregate.function),
                   .mode = aggregate.mode,
                   .arguments = std::move(aggregate.arguments),
                   .filter = std::move(aggregate.filter)}};
}

BoundCall BindWindowFunction(ExprBinder& binder, const WindowFunction& function, const Expr& node) {
  CallSite site = BindCallSite(binder, node);
  const ErrorMode mode = binder.query.mode;
  const bool ignore_nulls = node.As<UnresolvedCall>()->ignore_nulls.value_or(false);
  if (ignore_nulls && !function.fixed_frame) site.text += " ignore nulls";
  std::vector<ExprPtr> arguments = ExprsOf(site.arguments);
  const Signature signature = BindFunction<WindowFunction>(site.name, arguments, mode, binder.settings()).signature;
  BoundCall bound{.call = {.column = NewAttribute(site.text, signature.result_type, signature.nullable),
                           .function = site.name,
                           .mode = mode,
                           .arguments = CastArguments(std::move(arguments), signature, mode),
                           .ignore_nulls = ignore_nulls},
                  .needs_order = true};
  if (function.fixed_frame) bound.fixed_frame = function.fixed_frame(TextsOf(site.arguments));
  return bound;
}

BoundCall BindWindowedCall(ExprBinder& binder, const Expr& node) {
  const ExprPtr python = AsPythonCall(node, binder.query.analysis.catalog.functions());
  if (python != nullptr && python->Is<UnresolvedPythonCall>()) {
    return {.call = BindPythonWindowCall(binder, *python)};
  }
  if (const auto* call = node.As<UnresolvedCall>()) {
    const Function& function = ResolveFunction(*call);
    if (function.As<AggregateFunction>() != nullptr) return BindAggregateOver(binder, node);
    if (const auto* window = function.As<WindowFunction>()) return BindWindowFunction(binder, *window, node);
    if (FindWithinGroup(node) != nullptr) {
      Fail(kUnsupportedModifier, "The function {} does not take WITHIN GROUP.", QuoteName(call->name));
    }
  }
  Fail(kNotAWindowFunction, "OVER must follow a call of an aggregate or a window function.");
}

/// An aggregate that orders its own input takes no order and no frame from its window.
void CheckOwnOrder(const Expr& written, const Window& window) {
  constexpr auto kOrdering = std::to_array<std::string_view>({"median", "percentile_cont", "percentile_disc"});
  const auto* named = written.As<UnresolvedCall>();
  if (named == nullptr) return;
  const std::string name = AsciiLower(named->name);
  const bool lists_in_order = (name == "listagg" || name == "string_agg") && FindWithinGroup(written) != nullptr;
  if (!lists_in_order && !std::ranges::contains(kOrdering, name)) return;
  const WindowCall& call = window.calls.front();
  const bool is_whole =
      call.lower.kind == FrameBound::Kind::kUnbounded && call.upper.kind == FrameBound::Kind::kUnbounded;
  if (is_whole && window.order_by.empty()) return;
  Fail(kNeedsWholePartition, "The window of {} can have neither ORDER BY nor a frame.", call.column.name);
}

Term BindWindow(ExprBinder& binder, const UnresolvedWindow& over, const Expr& node) {
  if (binder.clause != Clause::kSelect || binder.in_aggregate) {
    Fail(kMisplacedExpression,
         "A window function can stand only in a SELECT list, outside aggregates. Compute it in a subquery, and use its "
         "name.");
  }
  const ScopedValue inside(binder.in_window, true);
  const WindowSpec& spec = ResolveSpec(binder, over.spec);
  BoundCall bound = WithOrigin(node.child()->origin(), [&] { return BindWindowedCall(binder, *node.child()); });
  const std::string& call_text = bound.call.column.name;
  if (bound.needs_order && spec.order_by.empty())
    Fail(kWindowNeedsOrder, "The window of {} needs ORDER BY.", call_text);

  Window window{.calls = {bound.call}};
  std::vector<std::string> clauses = BindKeys(binder, spec, window);
  const std::string frame = BindFrame(binder, spec.frame, window);
  if (bound.fixed_frame.has_value() && spec.frame.has_value() && frame != *bound.fixed_frame) {
    Fail(kFrameIsFixed, "{} has a frame of its own. Leave out {}.", call_text, frame);
  }
  CheckOwnOrder(*node.child(), window);
  clauses.push_back(bound.fixed_frame.value_or(frame));
  return {.expr = binder.definitions->Define(std::move(window)),
          .text = Format("{} OVER ({})", call_text, JoinText(clauses, " ")),
          .contents = {.window = true}};
}

const ExprRule kWindowRule(BindWindow);

}  // namespace
}  // namespace firesteel::core
