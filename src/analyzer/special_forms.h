#pragma once

#include <span>
#include <vector>

#include "analyzer/expr_binder.h"
#include "functions/registry.h"

namespace firesteel::core {

/// `node` is an UnresolvedCall of `function`, which is a SpecialForm.
Term BindSpecialForm(ExprBinder& binder, const Function& function, const Expr& node);

/// coalesce(operands...), at their common type.
ExprPtr MakeCoalesce(const PlanBinder& query, std::vector<ExprPtr> operands, const Origin& origin);

/// struct(fields...)
ExprPtr MakeStruct(const PlanBinder& query, std::span<const Term> fields, const Origin& origin);

}  // namespace firesteel::core
