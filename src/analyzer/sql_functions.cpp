#include "plan/sql_functions.h"

#include "analyzer/columns.h"
#include "analyzer/expr_binder.h"
#include "catalog/names.h"
#include "functions/argument_checks.h"

namespace firesteel::core {
namespace {

ExprPtr CastTo(const ExprPtr& expr, const DataType& type) {
  return MakeUnresolved(UnresolvedCast{.type = type}, {expr}, expr->origin());
}

std::vector<Term> BindArguments(ExprBinder& binder, const SqlFunctionCall& function, const Expr& node) {
  const size_t given = node.children().size();
  const std::vector<SqlParameter>& parameters = function.parameters;
  if (given > parameters.size() || (given < parameters.size() && parameters[given].default_value == nullptr)) {
    Fail(kWrongArgumentCount, "{} has {} parameters, but was given {} arguments.", QuoteName(function.name),
         parameters.size(), given);
  }
  std::vector<Term> arguments;
  for (size_t i = 0; i < parameters.size(); ++i) {
    Term argument = binder.Bind(i < given ? node.child(i) : parameters[i].default_value);
    // The body may use it many times, but it is drawn once.
    if (!argument.expr->deterministic() && binder.definitions != nullptr) {
      argument.expr = binder.definitions->Define(argument.expr);
    }
    const ScopedValue just_this(binder.macro_arguments, std::span<const Term>(&argument, 1));
    const ExprPtr converted = binder.Bind(CastTo(MakeUnresolved(UnresolvedColumn{{"_1"}}), parameters[i].type)).expr;
    arguments.push_back({.expr = converted, .text = argument.text, .contents = argument.contents});
  }
  return arguments;
}

/// `name` or `function.name`, perhaps with fields after it.
std::optional<Term> FindParameter(const PlanBinder& query, const SqlFunctionCall& function,
                                  std::span<const Term> arguments, std::span<const std::string> parts,
                                  const Origin& origin) {
  if (parts.size() > 1 && SameName(parts.front(), function.name, query.case_sensitive)) parts = parts.subspan(1);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (SameName(parts.front(), function.parameters[i].name, query.case_sensitive)) {
      return ExtractFields(query, arguments[i], parts.subspan(1), origin);
    }
  }
  Fail(kUnresolvedColumn, "The function {} has no parameter {}.", QuoteName(function.name), QuoteParts(parts));
}

Term BindSqlFunction(ExprBinder& binder, const SqlFunctionCall& function, const Expr& node) {
  const std::vector<Term> arguments = BindArguments(binder, function, node);
  const ExprBinder::ColumnFinder find_parameter = [&](const UnresolvedColumn& name, const Origin& origin) {
    return FindParameter(binder.query, function, arguments, name.parts, origin);
  };
  const ScopedValue in_body(binder.find_column, find_parameter);
  const Term result =
      binder.Bind(function.result_type.has_value() ? CastTo(function.body, *function.result_type) : function.body);
  const std::vector<std::string> written = TextsOf(std::span(arguments).first(node.children().size()));
  return {.expr = result.expr, .text = Format("{}({})", function.name, JoinText(written, ", "))};
}

const ExprRule kSqlFunctionRule(BindSqlFunction);

}  // namespace
}  // namespace firesteel::core
