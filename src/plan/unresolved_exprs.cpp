#include "plan/unresolved_exprs.h"

#include <utility>

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<UnresolvedColumn>();
template const NodeKind& KindOf<UnresolvedStar>();
template const NodeKind& KindOf<UnresolvedCall>();
template const NodeKind& KindOf<Alias>();
template const NodeKind& KindOf<UnresolvedCast>();
template const NodeKind& KindOf<UnresolvedExtract>();
template const NodeKind& KindOf<UnresolvedWindow>();

ExprPtr MakeUnresolvedCall(std::string name, std::vector<ExprPtr> arguments, Origin origin) {
  return MakeUnresolved(UnresolvedCall{.name = std::move(name)}, std::move(arguments), std::move(origin));
}

}  // namespace firesteel::core
