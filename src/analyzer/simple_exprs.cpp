// Literals, aliases and casts.
#include <array>

#include "analyzer/expr_binder.h"
#include "column/field_names.h"
#include "formats/datetime_settings.h"
#include "functions/cast.h"
#include "functions/literal_text.h"
#include "functions/variant/checks.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kSeveralAliases{"MULTI_ALIAS_WITHOUT_GENERATOR", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kLegacyCast{"DATATYPE_MISMATCH.CAST_WITH_CONF_SUGGESTION", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kCastNeedsFunction{"DATATYPE_MISMATCH.CAST_WITH_FUNC_SUGGESTION", "42K09", ErrorKind::kAnalysis};

Term BindLiteral(ExprBinder& binder, const Literal& literal, const Expr& node) {
  return {.expr = MakeLiteral(literal.value, node.origin()), .text = LiteralName(literal.value, binder.query.zone)};
}

Term BindAlias(ExprBinder& binder, const Alias& alias, const Expr& node) {
  Term term = binder.Bind(node.child());
  if (alias.names.size() != 1) {
    Fail(kSeveralAliases, "\"{}\" takes one name. Only a generator, such as explode, takes several.", term.text);
  }
  term.text = Format("{} AS {}", term.text, QuoteIfNeeded(alias.names.front()));
  term.name = term.field_name = alias.names.front();
  term.column = nullptr;
  if (alias.metadata.has_value()) term.metadata = *alias.metadata;
  return term;
}

[[noreturn]] void FailCast(const Term& value, const DataType& to, ErrorMode mode) {
  const DataType& from = value.expr->type();
  const std::string problem = Format("Cannot cast \"{}\" from {} to {}.", value.text, from.ToSql(), to.ToSql());
  if (from.IsNumeric() && to.Is(TypeId::kDate)) Fail(kCastNeedsFunction, "{} Use date_from_unix_date.", problem);
  if (from.Is(TypeId::kDate) && to.IsNumeric()) Fail(kCastNeedsFunction, "{} Use unix_date.", problem);
  if (mode == ErrorMode::kAnsi && CanCast(from, to, ErrorMode::kLegacy)) {
    Fail(kLegacyCast, "{} It is allowed when {} is false.", problem, kAnsiEnabled.key());
  }
  Fail(kImpossibleCast, "{}", problem);
}

Term BindCastExpr(ExprBinder& binder, const UnresolvedCast& cast, const Expr& node) {
  const Term value = binder.Bind(node.child());
  const DataType& from = value.expr->type();
  const ErrorMode mode = cast.is_try ? ErrorMode::kTry : binder.query.mode;
  if (cast.type.Is(TypeId::kTime) && from != cast.type) ExpectTimeTypeEnabled(binder.settings());
  if (!CanCast(from, cast.type, mode)) FailCast(value, cast.type, mode);

  Term term{.expr = value.expr,
            .text = Format("{}({} AS {})", cast.is_try ? "TRY_CAST" : "CAST", value.text, cast.type.ToSql())};
  if (cast.type.IsNested()) term.text = value.text;  // Spark cannot write such a cast as SQL, and leaves it out.
  // A literal that is cast no longer counts as a plain one, so its cast is kept even if it changes nothing.
  if (from != cast.type || value.expr->Is<Literal>()) {
    const bool nullable = value.expr->nullable() || CastMayGiveNull(from, cast.type, mode);
    term.expr = MakeExpr(Cast{mode}, {value.expr}, cast.type, nullable, node.origin());
  }
  // In a DataFrame, but not in SQL, a column keeps its name through a chain of casts.
  const bool is_chain = !node.origin().known() && node.child()->Is<UnresolvedCast>() && value.name.has_value();
  if (value.column != nullptr || node.child()->Is<Alias>() || is_chain) term.name = value.ColumnName();
  return term;
}

const std::array kRules{ExprRule(BindLiteral), ExprRule(BindAlias), ExprRule(BindCastExpr)};

}  // namespace
}  // namespace firesteel::core
