// try_add(1, 'x') is NULL: the implicit cast of a string fails as quietly as the operator does.
#include <algorithm>
#include <array>

#include "analyzer/call_rewrites.h"
#include "eval/binding.h"

namespace firesteel::core {
namespace {

std::optional<Term> CastStringsQuietly(ExprBinder& binder, CallSite& site, const Origin& /*origin*/) {
  const auto is_string = [](const Term& operand) { return operand.expr->type().Is(TypeId::kString); };
  if (!site.name.starts_with("try_") || !binder.query.ansi() || std::ranges::none_of(site.arguments, is_string)) {
    return std::nullopt;
  }
  const Signature signature =
      BindFunction<ScalarFunction>(site.name, ExprsOf(site.arguments), binder.query.mode, binder.settings()).signature;
  for (size_t i = 0; i < signature.argument_types.size(); ++i) {
    Term& operand = site.arguments[i];
    if (is_string(operand)) operand.expr = MakeCast(operand.expr, signature.argument_types[i], ErrorMode::kTry);
  }
  return std::nullopt;
}

const std::array kRewrites{CallRewrite("+", CastStringsQuietly), CallRewrite("-", CastStringsQuietly),
                           CallRewrite("*", CastStringsQuietly), CallRewrite("/", CastStringsQuietly),
                           CallRewrite("%", CastStringsQuietly)};

}  // namespace
}  // namespace firesteel::core
