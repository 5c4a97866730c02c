#pragma once

#include <optional>
#include <span>

#include "analyzer/expr_binder.h"
#include "functions/registry.h"

namespace firesteel::core {

/// Binds an argument of a higher-order function, whose parameters have these types. One that is no lambda stands for a
/// lambda that ignores its parameters.
Term BindLambda(ExprBinder& binder, const ExprPtr& written, std::span<const Field> parameters);

/// Binds `written` with `binder` so that it can stand inside the lambdas that `caller` is in, whose names it cannot
/// see.
Term BindWithinLambdasOf(const ExprBinder& caller, ExprBinder& binder, const ExprPtr& written);

/// The parameter of a lambda around here, or the field of one, that the name means.
std::optional<Term> FindLambdaVariable(const ExprBinder& binder, const UnresolvedColumn& name, const Origin& origin);

/// If `function` takes lambdas, binds its call.
std::optional<Term> BindHigherOrderCall(ExprBinder& binder, const Function& function, const Expr& node);

}  // namespace firesteel::core
