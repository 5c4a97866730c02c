// As in Spark, an integer is compared with a decimal literal as an integer: n > 1.5 becomes, and is named, n > 1.
#include <array>
#include <limits>

#include "analyzer/call_rewrites.h"

namespace firesteel::core {
namespace {

const Value* AsDecimalLiteral(const Term& term) {
  const auto* literal = term.expr->As<Literal>();
  const bool is_decimal = literal != nullptr && literal->value.type().Is(TypeId::kDecimal) && !literal->value.is_null();
  return is_decimal ? &literal->value : nullptr;
}

std::optional<Term> RoundBound(ExprBinder& /*binder*/, CallSite& site, const Origin& origin) {
  const size_t side = site.arguments[0].expr->type().IsIntegral() ? 1 : 0;
  const Value* bound = AsDecimalLiteral(site.arguments[side]);
  if (bound == nullptr || !site.arguments[1 - side].expr->type().IsIntegral()) return std::nullopt;
  const Int128 unit = kPowersOfTen[bound->type().scale()];
  const Int128 rest = bound->AsInt128() % unit;
  const Int128 floor = (bound->AsInt128() / unit) - (rest < 0 ? 1 : 0);
  const Int128 ceiling = floor + (rest != 0 ? 1 : 0);
  const bool is_lower_bound = site.name.starts_with('>') == (side == 1);
  if (floor < std::numeric_limits<int64_t>::min() || ceiling > std::numeric_limits<int64_t>::max()) {
    const bool holds = is_lower_bound == (floor < 0);
    return Term{.expr = MakeLiteral(Value::Boolean(holds), origin), .text = holds ? "true" : "false"};
  }
  const auto whole = static_cast<int64_t>(is_lower_bound == site.name.ends_with('=') ? ceiling : floor);
  site.arguments[side] = {.expr = MakeLiteral(Value::Long(whole), origin), .text = Format("{}", whole)};
  site.text = site.function.print(site.name, TextsOf(site.arguments));
  return std::nullopt;
}

const std::array kRewrites{CallRewrite("<", RoundBound), CallRewrite("<=", RoundBound), CallRewrite(">", RoundBound),
                           CallRewrite(">=", RoundBound)};

}  // namespace
}  // namespace firesteel::core
