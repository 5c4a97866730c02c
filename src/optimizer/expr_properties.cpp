#include "optimizer/expr_properties.h"

#include <algorithm>
#include <array>

#include "eval/binding.h"
#include "functions/coercion.h"
#include "plan/key_filter.h"

namespace firesteel::core {
namespace {

constexpr auto kComparisons = std::to_array<std::string_view>({"=", "<=>", "<", "<=", ">", ">="});

/// Functions that have a result for all arguments. One that is missing here is only filtered later than it could be.
constexpr auto kTotalFunctions = std::to_array<std::string_view>({
    "not",     "isnull",         "isnotnull", "isnan",      "&",         "|",          "^",        "~",
    "least",   "greatest",       "length",    "lower",      "upper",     "trim",       "ltrim",    "rtrim",
    "substr",  "substring",      "concat",    "instr",      "contains",  "startswith", "endswith", "year",
    "quarter", "month",          "day",       "dayofmonth", "dayofweek", "hour",       "minute",   "datediff",
    "size",    "array_contains",
});

bool IsOneOf(std::string_view name, std::span<const std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool IsPositiveLiteral(const Expr& expr) {
  const auto* literal = expr.As<Literal>();
  if (literal == nullptr || literal->value.is_null()) return false;
  if (expr.type().IsFloating()) return literal->value.AsDouble() > 0;
  return expr.type().IsNumeric() && literal->value.AsInt128() > 0;
}

bool CallMayFail(const Call& call, const Expr& expr) {
  const std::string_view name = call.function;
  if (IsOneOf(name, kComparisons) || IsOneOf(name, kTotalFunctions)) return false;
  // Only the pattern can be wrong, and a constant one is wrong whatever the rows are.
  if (name == "like" || name == "ilike" || name == "rlike") return !expr.child(1)->foldable();
  if (!expr.type().IsNumeric()) return true;
  const bool is_ansi = call.mode == ErrorMode::kAnsi;
  // A decimal result has room for any operands, unless its precision was cut.
  const bool always_fits = expr.type().IsFloating() ||
                           (expr.type().Is(TypeId::kDecimal) && expr.type().precision() < DataType::kMaxPrecision);
  if (name == "+" || name == "-" || name == "*") return is_ansi && !always_fits;
  if (name == "/" || name == "%" || name == "div" || name == "pmod") {
    const bool fits = always_fits || !expr.child(1)->type().Is(TypeId::kDecimal);
    return is_ansi && !(fits && IsPositiveLiteral(*expr.child(1)));
  }
  return true;
}

/// The most digits before the point that a value of an integral or decimal type has.
int WholeDigits(const DataType& type) {
  const DataType decimal = AsDecimal(type);
  return decimal.precision() - decimal.scale();
}

bool CastMayFail(const Cast& cast, const Expr& expr) {
  const DataType& from = expr.child()->type();
  const DataType& to = expr.type();
  if (cast.mode == ErrorMode::kTry || to.Is(TypeId::kString) || IsIntegerWidening(expr)) return false;
  if (!from.IsNumeric() || !to.IsNumeric()) return true;
  if (cast.mode == ErrorMode::kLegacy || to.IsFloating()) return false;
  if (from.IsFloating() || !to.Is(TypeId::kDecimal)) return true;
  return WholeDigits(to) < WholeDigits(from) || to.scale() < AsDecimal(from).scale();
}

bool NodeMayFail(const Expr& expr) {
  if (const auto* call = expr.As<Call>()) return CallMayFail(*call, expr);
  if (const auto* cast = expr.As<Cast>()) return CastMayFail(*cast, expr);
  return !(IsTrivial(expr) || expr.Is<And>() || expr.Is<Or>() || expr.Is<CaseWhen>() || expr.Is<Coalesce>() ||
           expr.Is<InList>() || expr.Is<GetField>() || expr.Is<KeyFilter>());
}

bool PropagatesNull(const Call& call, const Expr& expr, const Settings& settings) {
  try {
    return BindFunction<ScalarFunction>(call.function, expr.children(), call.mode, settings).propagates_null;
  } catch (const QueryError&) {
    return false;  // A constant argument is bad. That is for the executor to report, if it gets there.
  }
}

bool ReadsFrom(const Expr& expr, const ColumnSet& columns) { return !expr.foldable() && ReadsOnly(expr, columns); }

}  // namespace

bool MayFail(const Expr& expr) { return AnyExpr(expr, NodeMayFail); }

bool IsIntegerWidening(const Expr& expr) {
  return expr.Is<Cast>() && expr.type().IsIntegral() && expr.child()->type().IsIntegral() &&
         expr.child()->type().id() <= expr.type().id();
}

bool IsTrivial(const Expr& expr) { return expr.Is<ColumnRef>() || expr.Is<Literal>(); }

bool IsSmall(const Expr& expr) {
  constexpr size_t kMostNodes = 64;
  size_t nodes = 0;
  return !AnyExpr(expr, [&](const Expr& /*part*/) { return ++nodes > kMostNodes; });
}

bool IsComparison(const Expr& expr) {
  const auto* call = expr.As<Call>();
  return call != nullptr && IsOneOf(call->function, kComparisons);
}

bool IsBooleanLiteral(const Expr& expr, bool value) {
  const auto* literal = expr.As<Literal>();
  return literal != nullptr && !literal->value.is_null() && literal->value.AsBoolean() == value;
}

bool IsNullLiteral(const Expr& expr) {
  const auto* literal = expr.As<Literal>();
  return literal != nullptr && literal->value.is_null();
}

ColumnSet ColumnsOf(const Expr& expr) {
  ColumnSet columns;
  CollectColumns(expr, columns);
  return columns;
}

bool ReadsOnly(const Expr& expr, const ColumnSet& columns) {
  return !AnyExpr(expr, [&](const Expr& part) {
    const auto* column = part.As<ColumnRef>();
    return column != nullptr && !columns.contains(column->id);
  });
}

bool IsJoinKey(const Expr& conjunct, const ColumnSet& left, const ColumnSet& right) {
  if (!IsCallTo(conjunct, "=") && !IsCallTo(conjunct, "<=>")) return false;
  const Expr& first = *conjunct.child(0);
  const Expr& second = *conjunct.child(1);
  return (ReadsFrom(first, left) && ReadsFrom(second, right)) || (ReadsFrom(first, right) && ReadsFrom(second, left));
}

bool TakesKeyFilter(const Expr& key) {
  if (IsIntegerWidening(key)) return TakesKeyFilter(*key.child());
  return key.Is<ColumnRef>() && key.type().physical() <= PhysicalType::kInt64;
}

bool GroupsUnlikeValues(const DataType& type) {
  return type.IsFloating() || type.IsNested() || type.IsCollated() || type.Is(TypeId::kVariant);
}

ExprPtr ImpliedFor(const ExprPtr& test, const ColumnSet& columns) {
  if (ReadsOnly(*test, columns)) return MayFail(*test) ? nullptr : test;
  if (!test->Is<Or>() && !test->Is<And>()) return nullptr;
  std::vector<ExprPtr> implied;
  for (const ExprPtr& operand : test->children()) {
    if (ExprPtr part = ImpliedFor(operand, columns)) implied.push_back(std::move(part));
  }
  if (test->Is<And>()) return implied.empty() ? nullptr : MakeAnd(implied);
  return implied.size() == test->children().size() ? MakeOr(implied) : nullptr;
}

bool IsNullWhenNull(const Expr& expr, const ColumnSet& columns, const Settings& settings) {
  if (const auto* column = expr.As<ColumnRef>()) return columns.contains(column->id);
  const auto is_null = [&](const ExprPtr& child) { return IsNullWhenNull(*child, columns, settings); };
  if (expr.Is<Cast>() || expr.Is<GetField>() || expr.Is<InList>()) return is_null(expr.child());
  const auto* call = expr.As<Call>();
  return call != nullptr && std::ranges::any_of(expr.children(), is_null) && PropagatesNull(*call, expr, settings);
}

bool RejectsNulls(const Expr& predicate, const ColumnSet& columns, const Settings& settings) {
  const auto rejects = [&](const ExprPtr& operand) { return RejectsNulls(*operand, columns, settings); };
  if (predicate.Is<And>()) return std::ranges::any_of(predicate.children(), rejects);
  if (predicate.Is<Or>()) return std::ranges::all_of(predicate.children(), rejects);
  if (IsCallTo(predicate, "isnotnull")) return IsNullWhenNull(*predicate.child(), columns, settings);
  if (IsCallTo(predicate, "not") && IsCallTo(*predicate.child(), "isnull")) {
    return IsNullWhenNull(*predicate.child()->child(), columns, settings);
  }
  return IsNullWhenNull(predicate, columns, settings);
}

}  // namespace firesteel::core
