// Functions that compute an argument only for the rows that need it.
#include <algorithm>
#include <array>

#include "analyzer/call_rewrites.h"
#include "eval/binding.h"

namespace firesteel::core {
namespace {

bool MayFail(const Term& argument) { return !argument.expr->children().empty(); }

/// Checks the call and casts its arguments. Returns its type.
DataType CastAsCalled(const ExprBinder& binder, CallSite& site, const Origin& origin) {
  const ExprPtr call = MakeCall(site.name, ExprsOf(site.arguments), binder.settings(), origin);
  for (size_t i = 0; i < site.arguments.size(); ++i) site.arguments[i].expr = call->child(i);
  return call->type();
}

std::optional<Term> RewriteNanvl(ExprBinder& binder, CallSite& site, const Origin& origin) {
  if (!MayFail(site.arguments[1])) return std::nullopt;
  CastAsCalled(binder, site, origin);
  return ExpandSql(binder, "if(isnan(_1), _2, _1)", site, origin);
}

std::optional<Term> RewriteElt(ExprBinder& binder, CallSite& site, const Origin& origin) {
  if (std::ranges::none_of(std::span(site.arguments).subspan(1), MayFail)) return std::nullopt;
  const size_t choices = site.arguments.size() - 1;
  const DataType type = CastAsCalled(binder, site, origin);
  site.arguments.push_back({.expr = MakeLiteral(Value::Null(type))});
  std::string branches;
  std::string nulls;
  for (size_t choice = 1; choice <= choices; ++choice) {
    branches += Format(" WHEN _1 = {} THEN _{}", choice, choice + 1);
    nulls += Format(", _{}", choices + 2);
  }
  // The last call deals with a number that is out of range.
  return ExpandSql(binder, Format("CASE{} ELSE elt(_1{}) END", branches, nulls), site, origin);
}

std::optional<Term> RewriteDecode(ExprBinder& binder, CallSite& site, const Origin& origin) {
  const size_t count = site.arguments.size();
  if (count == 2) return std::nullopt;
  std::string branches;
  for (size_t sought = 2; sought < count; sought += 2)
    branches += Format(" WHEN _1 <=> _{} THEN _{}", sought, sought + 1);
  const std::string otherwise = count % 2 == 0 ? Format("_{}", count) : "CAST(NULL AS STRING)";
  return ExpandSql(binder, Format("CASE{} ELSE {} END", branches, otherwise), site, origin);
}

const std::array kRewrites{CallRewrite("nanvl", RewriteNanvl), CallRewrite("elt", RewriteElt),
                           CallRewrite("decode", RewriteDecode)};

}  // namespace
}  // namespace firesteel::core
