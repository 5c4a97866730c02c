#pragma once

#include <span>
#include <vector>

#include "analyzer/expr_binder.h"
#include "plan/python_nodes.h"

namespace firesteel::core {

/// `call` as an UnresolvedPythonCall, if it is one or names one of `registered`. Otherwise nullptr.
ExprPtr AsPythonCall(const Expr& call, const FunctionStore& registered);

/// The values of `arguments`. The names of those that are passed by name are added to `call`.
std::vector<ExprPtr> TakeKeywords(std::span<const ExprPtr> arguments, PythonCall& call);

/// An UnresolvedPythonCall under OVER, without its frame. The column is named by the call's text.
WindowCall BindPythonWindowCall(ExprBinder& binder, const Expr& node);

}  // namespace firesteel::core
