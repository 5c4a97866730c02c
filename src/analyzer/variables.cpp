#include "analyzer/variables.h"

#include <algorithm>

#include "analyzer/columns.h"
#include "catalog/names.h"
#include "catalog/temporary_objects.h"
#include "functions/literal_text.h"

namespace firesteel::core {

std::optional<Term> FindVariable(const PlanBinder& query, std::span<const std::string> parts, const Origin& origin) {
  constexpr size_t kLongestName = 3;
  if (query.settings.Get(kInPermanentView)) return std::nullopt;
  for (size_t used = std::min(parts.size(), kLongestName); used > 0; --used) {
    const std::optional<Variable> variable = query.analysis.catalog.variables().Find(parts.first(used), query.settings);
    if (!variable.has_value()) continue;
    CheckMayUseTemporary("variable", parts.first(used), query.settings);
    const std::string& name = parts[used - 1];
    const Value& value = variable->value;
    ExprPtr expr = MakeLiteral(value, origin);
    // The cast makes its collation as strong as a column's.
    if (value.type().IsCollated()) expr = MakeExpr(Cast{}, {expr}, value.type(), value.is_null(), origin);
    const Term whole{.expr = expr,
                     .text = Format("variablereference({}.{}={})", variable->qualifier,
                                    NameKey(name, query.case_sensitive), LiteralSql(value, query.zone)),
                     .name = name,
                     .field_name = name};
    return ExtractFields(query, whole, parts.subspan(used), origin);
  }
  return std::nullopt;
}

}  // namespace firesteel::core
