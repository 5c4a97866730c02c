#pragma once

#include <span>
#include <string>
#include <vector>

#include "analyzer/expr_binder.h"
#include "functions/registry.h"

// What calls of every kind of function have in common.
namespace firesteel::core {

inline constexpr ErrorClass kMisplacedExpression{"UNSUPPORTED_EXPR_FOR_OPERATOR", "42K0E", ErrorKind::kAnalysis};
inline constexpr ErrorClass kUnsupportedModifier{"INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "42000",
                                                 ErrorKind::kAnalysis};
inline constexpr ErrorClass kAggregateInGroupBy{"GROUP_BY_AGGREGATE", "42903", ErrorKind::kAnalysis};

/// A call whose arguments are bound, but not yet cast.
struct CallSite {
  const Function& function;
  std::string name;  ///< As called, in lower case.
  std::vector<Term> arguments;
  std::string text;
};

/// The function that an UnresolvedCall names. Throws, with the nearest names, if there is none.
const Function& ResolveFunction(const UnresolvedCall& call);

/// Checks the number of an UnresolvedCall's arguments and its modifiers, and binds nothing.
CallSite CheckCall(const Expr& node);

/// Binds the arguments of an UnresolvedCall, checks their number and the call's modifiers, and adds the defaults.
CallSite BindCallSite(ExprBinder& binder, const Expr& node);

/// A call of an AggregateFunction, with its arguments cast. The column is named by the call's text.
AggregateCall BindAggregateCall(ExprBinder& binder, const Expr& node);

/// Whether `expr` is an UnresolvedCall of a GeneratorFunction.
bool IsGeneratorCall(const Expr& expr);

/// `names` is empty for the generator's own column names.
Generate BindGenerator(ExprBinder& binder, const Expr& node, bool outer, std::span<const std::string> names);

/// "a DESC NULLS LAST", as in generated names.
std::string SortKeyText(const Term& key, SortDirection direction);

/// SQL that is part of the registry, such as a macro, with every node placed at `origin`.
ExprPtr ParseBuiltInSql(std::string_view sql, const Origin& origin);

/// The macro's SQL, bound with the call's arguments in place.
Term ExpandMacro(ExprBinder& binder, const CallSite& site, const Origin& origin);

}  // namespace firesteel::core
