#pragma once

#include <optional>
#include <string_view>

#include "analyzer/calls.h"

namespace firesteel::core {

/// For a scalar function that becomes another expression, or gets another name, depending on its arguments. A constant
/// of this type registers one: `const CallRewrite kToChar("to_char", RewriteToChar);`
class CallRewrite {
 public:
  /// Gives the whole term; or nothing, to go on with `site`, which it may have changed.
  using Rewrite = std::optional<Term> (*)(ExprBinder& binder, CallSite& site, const Origin& origin);

  /// `name` is the function's main name.
  CallRewrite(std::string_view name, Rewrite rewrite);
};

std::optional<Term> RewriteCall(ExprBinder& binder, CallSite& site, const Origin& origin);

/// ExpandMacro, for SQL that was made for this call.
Term ExpandSql(ExprBinder& binder, std::string_view sql, const CallSite& site, const Origin& origin);

}  // namespace firesteel::core
