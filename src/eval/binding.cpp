#include "eval/binding.h"

#include <utility>

#include "eval/evaluator.h"
#include "functions/collations/binding.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {

std::vector<Argument> DescribeArguments(std::span<const ExprPtr> exprs, const Settings& settings) {
  std::vector<Argument> arguments;
  arguments.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) {
    Argument argument{.type = expr->type(), .nullable = expr->nullable(), .is_literal = expr->Is<Literal>()};
    if (expr->foldable()) argument.constant = [expr, &settings] { return EvaluateConstant(expr, settings); };
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

std::vector<ExprPtr> CastArguments(std::vector<ExprPtr> exprs, const Signature& signature, ErrorMode mode) {
  Check(signature.argument_types.size() <= exprs.size(), "a signature has a type for each argument");
  for (size_t i = 0; i < signature.argument_types.size(); ++i) {
    exprs[i] = MakeCast(exprs[i], signature.argument_types[i], mode);
  }
  return exprs;
}

ExprPtr MakeCall(std::string_view name, std::vector<ExprPtr> arguments, const Settings& settings,
                 const Origin& origin) {
  return WithOrigin(origin, [&] {
    const ErrorMode mode = SessionErrorMode(settings);
    const auto bind = [&](std::span<const ExprPtr> exprs) {
      return BindScalar({name, DescribeArguments(exprs, settings), mode, settings}).signature;
    };
    Signature signature = bind(arguments);
    std::vector<ExprPtr> cast = CastArguments(arguments, signature, mode);
    // A cast can make an argument nullable, and the result with it.
    if (cast != arguments) signature.nullable = bind(cast).nullable;
    return MakeExpr(Call{std::string(name), mode}, std::move(cast), signature.result_type, signature.nullable, origin);
  });
}

}  // namespace firesteel::core
