#include "analyzer/python_calls.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analyzer/calls.h"
#include "analyzer/named_arguments.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotAWindowFunction{"UNSUPPORTED_EXPR_FOR_WINDOW", "42P20", ErrorKind::kAnalysis};
constexpr ErrorClass kModifierOnPython{"INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX", "42000",
                                       ErrorKind::kAnalysis};
constexpr ErrorClass kMisplacedTable{"UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_TABLE_ARGUMENT", "0A000",
                                     ErrorKind::kAnalysis};

std::string CallText(const PythonCall& call, std::span<const Term> arguments) {
  std::vector<std::string> texts = TextsOf(arguments);
  auto text = texts.end() - std::min(std::ssize(call.keywords), std::ssize(texts));
  for (auto keyword = call.keywords.begin(); text != texts.end(); ++text) text->insert(0, *keyword++ + " => ");
  return Format("{}({})", call.function.name, JoinText(texts, ", "));
}

Term MakePythonCall(PythonCall call, std::span<const Term> arguments, const Expr& written) {
  std::string text = CallText(call, arguments);
  const UnresolvedPythonCall& declared = *written.As<UnresolvedPythonCall>();
  const DataType type = declared.result_type.value_or(DataType());
  for (const Term& argument : arguments) call.metadata.push_back(argument.metadata);
  return {.expr = MakeExpr(std::move(call), ExprsOf(arguments), type, /*nullable=*/true, written.origin()),
          .text = std::move(text),
          .metadata = declared.result_metadata};
}

/// The engine gathers each group's arguments in a list, and the function is called on that.
Term BindAggregate(ExprBinder& binder, PythonCall call, const std::vector<ExprPtr>& arguments, const Expr& node) {
  const ExprPtr row = MakeUnresolvedCall("struct", arguments, node.origin());
  const Term lists = binder.Bind(MakeUnresolvedCall("collect_list", {row}, node.origin()));
  const ScopedValue inside(binder.in_aggregate, true);
  Term term = MakePythonCall(std::move(call), binder.BindList(arguments), node);
  term.expr = term.expr->WithChildren({lists.expr});
  return term;
}

Term BindPythonCall(ExprBinder& binder, const UnresolvedPythonCall& written, const Expr& node) {
  PythonCall call{.function = written.function};
  const std::vector<ExprPtr> arguments = TakeKeywords(node.children(), call);
  if (written.function.IsAggregate()) return BindAggregate(binder, std::move(call), arguments, node);
  if (!written.function.IsScalar()) {
    Fail(kMisplacedExpression, "The Python function {} gives a table, so it cannot be part of an expression.",
         QuoteName(written.function.name));
  }
  return MakePythonCall(std::move(call), binder.BindList(arguments), node);
}

Term RejectTable(ExprBinder& /*binder*/, const TableArgument& /*table*/, const Expr& /*node*/) {
  Fail(kMisplacedTable, "Only a Python table function can take a table as an argument.");
}

const std::array kRules{ExprRule(BindPythonCall), ExprRule(RejectTable)};

}  // namespace

ExprPtr AsPythonCall(const Expr& call, const FunctionStore& registered) {
  if (call.Is<UnresolvedPythonCall>()) return call.WithChildren(call.children());
  const auto* named = call.As<UnresolvedCall>();
  const ExprPtr function = named != nullptr ? registered.Find(named->name) : nullptr;
  if (function == nullptr) return nullptr;
  if (named->distinct || named->filter != nullptr || named->ignore_nulls.value_or(false)) {
    Fail(kModifierOnPython, "The Python function {} does not take DISTINCT, FILTER or IGNORE NULLS.",
         QuoteName(named->name));
  }
  return std::make_shared<Expr>(function->payload(), call.children(), DataType(), /*nullable=*/true, call.origin());
}

std::vector<ExprPtr> TakeKeywords(std::span<const ExprPtr> arguments, PythonCall& call) {
  SplitArguments split = SplitNamedArguments(call.function.name, arguments);
  call.keywords = std::move(split.names);
  return std::move(split.values);
}

WindowCall BindPythonWindowCall(ExprBinder& binder, const Expr& node) {
  PythonCall call{.function = node.As<UnresolvedPythonCall>()->function};
  PythonFunction& function = call.function;
  if (!function.IsAggregate()) {
    Fail(kNotAWindowFunction, "OVER must follow an aggregate, which the Python function {} is not.",
         QuoteName(function.name));
  }
  function.kind = function.kind == PythonKind::kPandasAggregate ? PythonKind::kPandasWindow : PythonKind::kArrowWindow;
  const std::vector<Term> arguments = binder.BindList(TakeKeywords(node.children(), call));
  const Term term = MakePythonCall(std::move(call), arguments, node);
  return {.column = NewAttribute(term.text, term.expr->type()), .function = "python", .arguments = {term.expr}};
}

}  // namespace firesteel::core
