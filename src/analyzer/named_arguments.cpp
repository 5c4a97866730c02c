#include "analyzer/named_arguments.h"

#include <algorithm>

#include "analyzer/calls.h"
#include "catalog/names.h"
#include "functions/argument_checks.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kPositionalAfterNamed{"UNEXPECTED_POSITIONAL_ARGUMENT", "4274K", ErrorKind::kAnalysis};
constexpr ErrorClass kNamedTwice{"DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.DOUBLE_NAMED_ARGUMENT_REFERENCE", "4274K",
                                 ErrorKind::kAnalysis};
constexpr ErrorClass kNamedAndPositional{"DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.BOTH_POSITIONAL_AND_NAMED", "4274K",
                                         ErrorKind::kAnalysis};
constexpr ErrorClass kUnknownParameter{"UNRECOGNIZED_PARAMETER_NAME", "4274K", ErrorKind::kAnalysis};
constexpr ErrorClass kMissingArgument{"REQUIRED_PARAMETER_NOT_FOUND", "4274K", ErrorKind::kAnalysis};
constexpr ErrorClass kTakesNoNames{"NAMED_PARAMETERS_NOT_SUPPORTED", "4274K", ErrorKind::kAnalysis};

[[noreturn]] void FailNamedTwice(std::string_view function, std::string_view name) {
  Fail(kNamedTwice, "The argument {} of {} is given twice.", QuoteName(name), QuoteName(function));
}

size_t FindParameter(std::string_view function, std::span<const std::string_view> parameters, std::string_view name,
                     bool case_sensitive) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (SameName(parameters[i], name, case_sensitive)) return i;
  }
  Fail(kUnknownParameter, "The function {} has no parameter {}.{}", QuoteName(function), QuoteName(name),
       SuggestNames(name, std::vector<std::string>(parameters.begin(), parameters.end())));
}

}  // namespace

bool IsNamedArgument(const Expr& argument) {
  const auto* call = argument.As<UnresolvedCall>();
  if (call == nullptr || call->name != "named_argument" || argument.children().size() != 2) return false;
  const auto* name = argument.child()->As<Literal>();
  return name != nullptr && name->value.type().Is(TypeId::kString) && !name->value.is_null();
}

SplitArguments SplitNamedArguments(std::string_view function, std::span<const ExprPtr> arguments) {
  SplitArguments split;
  for (const ExprPtr& argument : arguments) {
    if (!IsNamedArgument(*argument)) {
      if (!split.names.empty()) {
        Fail(kPositionalAfterNamed, "Give the named arguments of {} last.", QuoteName(function));
      }
      split.values.push_back(argument);
      continue;
    }
    const std::string& name = argument->child(0)->As<Literal>()->value.AsString();
    if (std::ranges::contains(split.names, name)) FailNamedTwice(function, name);
    split.names.push_back(name);
    split.values.push_back(argument->child(1));
  }
  return split;
}

std::vector<ExprPtr> ArrangeArguments(std::string_view function, std::span<const std::string_view> parameters,
                                      size_t required, std::span<const ExprPtr> arguments, bool case_sensitive) {
  const auto [values, names] = SplitNamedArguments(function, arguments);
  const size_t positional = values.size() - names.size();
  std::vector<ExprPtr> arranged(std::max(parameters.size(), positional));
  std::ranges::copy(std::span(values).first(positional), arranged.begin());
  for (size_t i = 0; i < names.size(); ++i) {
    const size_t place = FindParameter(function, parameters, names[i], case_sensitive);
    if (place < positional) {
      Fail(kNamedAndPositional, "The argument {} of {} is given both by position and by name.", QuoteName(names[i]),
           QuoteName(function));
    }
    if (arranged[place] != nullptr) FailNamedTwice(function, names[i]);
    arranged[place] = values[positional + i];
  }
  if (positional > parameters.size()) {
    Fail(kWrongArgumentCount, "The function {} was given {} arguments, but takes no more than {}.", QuoteName(function),
         positional, parameters.size());
  }
  for (size_t i = 0; i < required; ++i) {
    if (arranged[i] != nullptr) continue;
    Fail(kMissingArgument, "The function {} needs its argument {}.", QuoteName(function), QuoteName(parameters[i]));
  }
  return arranged;
}

std::vector<ExprPtr> ArrangeArguments(std::string_view name, const Function& function,
                                      std::span<const ExprPtr> arguments, bool case_sensitive) {
  if (function.parameters.empty()) {
    if (std::ranges::any_of(arguments, [](const ExprPtr& argument) { return IsNamedArgument(*argument); })) {
      Fail(kTakesNoNames, "The function {} takes its arguments by position, not by name.", QuoteName(name));
    }
    return {arguments.begin(), arguments.end()};
  }
  std::vector<ExprPtr> arranged =
      ArrangeArguments(name, function.parameters, function.min_arguments, arguments, case_sensitive);
  while (!arranged.empty() && arranged.back() == nullptr) arranged.pop_back();
  const size_t first_default = function.max_arguments - function.defaults.size();
  for (size_t i = 0; i < arranged.size(); ++i) {
    if (arranged[i] != nullptr) continue;
    Check(i >= first_default, "a parameter that a call can skip has a default");
    arranged[i] = ParseBuiltInSql(function.defaults[i - first_default], arguments.back()->origin());
  }
  return arranged;
}

}  // namespace firesteel::core
