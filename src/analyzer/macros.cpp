#include "analyzer/macros.h"

#include <algorithm>

#include "analyzer/call_rewrites.h"
#include "plan/lambdas.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

/// Repeating an argument keeps it lazy and lets the optimizer see through it. Past this many copies of anything, it is
/// computed once in a node below instead, so that nested macros do not grow exponentially.
constexpr uint64_t kMaxFreeCopies = 32;

/// The limit where no node can be put below, as in a join condition.
constexpr uint64_t kMaxCopies = 4096;

uint64_t CountUses(const Expr& body, std::string_view parameter) {
  const auto* column = body.As<UnresolvedColumn>();
  uint64_t uses = column != nullptr && column->parts.front() == parameter ? 1 : 0;
  for (const ExprPtr& child : body.children()) uses += CountUses(*child, parameter);
  return uses;
}

}  // namespace

void RepeatArgument(ExprBinder& binder, Term& argument, uint64_t uses) {
  if (uses < 2) return;
  const bool must_share = !argument.expr->deterministic() || argument.contents.copies * uses > kMaxFreeCopies;
  if (must_share && binder.definitions != nullptr && !AnyExpr(*argument.expr, &Expr::Is<LambdaVariable>)) {
    argument.expr = binder.definitions->Define(argument.expr);
    argument.contents.copies = 1;
  }
  argument.contents.copies *= uses;
  if (argument.contents.copies > kMaxCopies) {
    Fail(kQueryTooLarge, "Too many calls that repeat their argument are nested here. Compute some in a SELECT first.");
  }
}

ExprPtr ParseBuiltInSql(std::string_view sql, const Origin& origin) {
  return RewriteUp(ParseExpression(sql, Settings()), [&](const ExprPtr& node) {
    return std::make_shared<Expr>(node->payload(), node->children(), node->type(), node->nullable(), origin);
  });
}

Term ExpandMacro(ExprBinder& binder, const CallSite& site, const Origin& origin) {
  return ExpandSql(binder, site.function.As<MacroFunction>()->sql, site, origin);
}

Term ExpandSql(ExprBinder& binder, std::string_view sql, const CallSite& site, const Origin& origin) {
  const ExprPtr body = ParseBuiltInSql(sql, origin);
  std::vector<Term> arguments = site.arguments;
  for (size_t i = 0; i < arguments.size(); ++i)
    RepeatArgument(binder, arguments[i], CountUses(*body, Format("_{}", i + 1)));
  // Only the body's own count matters now: an argument that has been shared no longer brings its copies along.
  binder.seen.copies = 1;
  const ScopedValue in_macro(binder.macro_arguments, std::span<const Term>(arguments));
  return {.expr = binder.Bind(body).expr, .text = site.text};
}

}  // namespace firesteel::core
