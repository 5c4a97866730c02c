#include "analyzer/lambdas.h"

#include <algorithm>
#include <unordered_set>

#include "analyzer/calls.h"
#include "analyzer/columns.h"
#include "catalog/names.h"
#include "plan/lambdas.h"

namespace firesteel::core {

struct LambdaScope {
  std::span<const std::string> names;
  std::span<const Field> parameters;
  size_t level = 0;
  bool in_aggregate = false;
  bool in_window = false;
  const LambdaScope* outer = nullptr;
};

namespace {

constexpr ErrorClass kWrongParameterCount{"INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH", "42K0D",
                                          ErrorKind::kAnalysis};
constexpr ErrorClass kDuplicateParameter{"INVALID_LAMBDA_FUNCTION_CALL.DUPLICATE_ARG_NAMES", "42K0D",
                                         ErrorKind::kAnalysis};
constexpr ErrorClass kMisplacedLambda{"INVALID_LAMBDA_FUNCTION_CALL.NON_HIGHER_ORDER_FUNCTION", "42K0D",
                                      ErrorKind::kAnalysis};

constexpr std::string_view kVariableText = "namedlambdavariable()";

void CheckParameters(const UnresolvedLambda& lambda, size_t count, bool case_sensitive) {
  if (lambda.parameters.size() != count) {
    Fail(kWrongParameterCount, "This lambda has {} parameters, but must have {}.", lambda.parameters.size(), count);
  }
  std::unordered_set<std::string> seen;
  for (const std::string& name : lambda.parameters) {
    if (seen.insert(NameKey(name, case_sensitive)).second) continue;
    Fail(kDuplicateParameter, "Two parameters of the lambda are named {}.", QuoteName(name));
  }
}

Term RejectLambda(ExprBinder& /*binder*/, const UnresolvedLambda& /*lambda*/, const Expr& /*node*/) {
  Fail(kMisplacedLambda, "A lambda can be only the argument of a function that takes one, such as transform.");
}

const ExprRule kLambdaRule(RejectLambda);

}  // namespace

Term BindLambda(ExprBinder& binder, const ExprPtr& written, std::span<const Field> parameters) {
  LambdaScope scope{.parameters = parameters,
                    .level = binder.lambda_scope != nullptr ? binder.lambda_scope->level + 1 : 0,
                    .in_aggregate = binder.in_aggregate,
                    .in_window = binder.in_window,
                    .outer = binder.lambda_scope};
  const auto* lambda = written->As<UnresolvedLambda>();
  if (lambda != nullptr) {
    WithOrigin(written->origin(), [&] { CheckParameters(*lambda, parameters.size(), binder.query.case_sensitive); });
    scope.names = lambda->parameters;
  }
  const ScopedValue<const LambdaScope*> inside(binder.lambda_scope, &scope);
  const Term body = binder.Bind(lambda != nullptr ? written->child() : written);
  std::vector<std::string> texts(parameters.size() + 1, std::string(kVariableText));
  texts.front() = body.text;
  return {
      .expr = MakeExpr(Lambda{scope.level}, {body.expr}, body.expr->type(), body.expr->nullable(), written->origin()),
      .text = Format("lambdafunction({})", JoinText(texts, ", "))};
}

Term BindWithinLambdasOf(const ExprBinder& caller, ExprBinder& binder, const ExprPtr& written) {
  if (caller.lambda_scope == nullptr) return binder.Bind(written);
  const LambdaScope nameless{.level = caller.lambda_scope->level};
  const ScopedValue<const LambdaScope*> inside(binder.lambda_scope, &nameless);
  return binder.Bind(written);
}

std::optional<Term> FindLambdaVariable(const ExprBinder& binder, const UnresolvedColumn& name, const Origin& origin) {
  if (name.frame_id.has_value()) return std::nullopt;
  const std::string& first = name.parts.front();
  for (const LambdaScope* scope = binder.lambda_scope; scope != nullptr; scope = scope->outer) {
    const auto found = std::ranges::find_if(
        scope->names, [&](const std::string& other) { return SameName(other, first, binder.query.case_sensitive); });
    if (found == scope->names.end()) continue;
    if (binder.in_aggregate != scope->in_aggregate || binder.in_window != scope->in_window) {
      Fail(kMisplacedExpression, "An aggregate or a window cannot read the lambda's parameter {}.", QuoteName(first));
    }
    const auto index = static_cast<size_t>(found - scope->names.begin());
    const Field& parameter = scope->parameters[index];
    Term variable{.expr = MakeExpr(LambdaVariable{scope->level, index}, {}, parameter.type, parameter.nullable, origin),
                  .text = std::string(kVariableText),
                  .field_name = *found};
    return ExtractFields(binder.query, std::move(variable), std::span(name.parts).subspan(1), origin);
  }
  return std::nullopt;
}

}  // namespace firesteel::core
