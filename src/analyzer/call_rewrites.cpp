#include "analyzer/call_rewrites.h"

#include <map>

namespace firesteel::core {
namespace {

std::multimap<std::string_view, CallRewrite::Rewrite>& Rewrites() {
  static std::multimap<std::string_view, CallRewrite::Rewrite> rewrites;
  return rewrites;
}

}  // namespace

CallRewrite::CallRewrite(std::string_view name, Rewrite rewrite) { Rewrites().emplace(name, rewrite); }

std::optional<Term> RewriteCall(ExprBinder& binder, CallSite& site, const Origin& origin) {
  for (auto [next, end] = Rewrites().equal_range(site.function.names.front()); next != end; ++next) {
    if (std::optional<Term> term = next->second(binder, site, origin)) return term;
  }
  return std::nullopt;
}

}  // namespace firesteel::core
