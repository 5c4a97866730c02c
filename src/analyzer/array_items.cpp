#include "analyzer/array_items.h"

#include <array>

#include "analyzer/call_rewrites.h"
#include "eval/binding.h"
#include "eval/evaluator.h"

namespace firesteel::core {
namespace {

std::optional<Term> RewriteLookup(ExprBinder& binder, CallSite& site, const Origin& origin) {
  const ExprPtr call = MakeCall(site.name, ExprsOf(site.arguments), binder.settings(), origin);
  return Term{.expr = WithItemNullability(call, binder.settings()), .text = site.text};
}

const std::array kRewrites{CallRewrite("get", RewriteLookup), CallRewrite("element_at", RewriteLookup)};

}  // namespace

ExprPtr WithItemNullability(const ExprPtr& call, const Settings& settings) {
  const Expr& array = *call->child(0);
  const ExprPtr& number = call->child(1);
  const bool is_written_out = array.Is<Call>() && array.As<Call>()->function == "array";
  if (!is_written_out || !number->foldable() || number->nullable()) return call;
  const Call& lookup = *call->As<Call>();
  const auto size = static_cast<int64_t>(array.children().size());
  int64_t index = EvaluateConstant(number, settings).AsInt64();
  if (lookup.function.ends_with("element_at")) index += index < 0 ? size : -1;
  const bool raises =
      lookup.mode == ErrorMode::kAnsi && lookup.function != "get" && !lookup.function.starts_with("try_");
  const bool nullable = index >= 0 && index < size ? array.child(static_cast<size_t>(index))->nullable() : !raises;
  return MakeExpr(lookup, call->children(), call->type(), nullable, call->origin());
}

}  // namespace firesteel::core
