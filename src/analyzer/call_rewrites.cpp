#include "analyzer/call_rewrites.h"

#include <map>

namespace firesteel::core {
namespace {

std::map<std::string_view, CallRewrite::Rewrite>& Rewrites() {
  static std::map<std::string_view, CallRewrite::Rewrite> rewrites;
  return rewrites;
}

}  // namespace

CallRewrite::CallRewrite(std::string_view name, Rewrite rewrite) {
  Check(Rewrites().emplace(name, rewrite).second, "a function has one rewrite");
}

std::optional<Term> RewriteCall(ExprBinder& binder, CallSite& site, const Origin& origin) {
  const auto found = Rewrites().find(site.function.names.front());
  return found == Rewrites().end() ? std::nullopt : found->second(binder, site, origin);
}

}  // namespace firesteel::core
