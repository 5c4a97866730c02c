#include "analyzer/call_rewrites.h"
#include "eval/binding.h"

namespace firesteel::core {
namespace {

/// Spark names a map that is read from JSON "entries".
std::optional<Term> NameFromJson(ExprBinder& binder, CallSite& site, const Origin& origin) {
  ExprPtr call = MakeCall(site.name, ExprsOf(site.arguments), binder.settings(), origin);
  std::string text = call->type().Is(TypeId::kMap) ? "entries" : site.text;
  return Term{.expr = std::move(call), .text = std::move(text)};
}

const CallRewrite kFromJson("from_json", NameFromJson);

}  // namespace
}  // namespace firesteel::core
