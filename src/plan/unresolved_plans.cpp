#include "plan/unresolved_plans.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<UnresolvedRelation>();
template const NodeKind& KindOf<UnresolvedRead>();
template const NodeKind& KindOf<UnresolvedTable>();
template const NodeKind& KindOf<UnresolvedValues>();
template const NodeKind& KindOf<UnresolvedTableFunction>();
template const NodeKind& KindOf<UnresolvedAlias>();
template const NodeKind& KindOf<FrameTag>();
template const NodeKind& KindOf<UnresolvedSelect>();
template const NodeKind& KindOf<UnresolvedWithColumns>();
template const NodeKind& KindOf<UnresolvedRename>();
template const NodeKind& KindOf<UnresolvedDrop>();
template const NodeKind& KindOf<UnresolvedDeduplicate>();
template const NodeKind& KindOf<UnresolvedFilter>();
template const NodeKind& KindOf<UnresolvedJoin>();
template const NodeKind& KindOf<UnresolvedSort>();
template const NodeKind& KindOf<UnresolvedLimit>();
template const NodeKind& KindOf<UnresolvedSetOperation>();
template const NodeKind& KindOf<UnresolvedLateralView>();
template const NodeKind& KindOf<UnresolvedWith>();
template const NodeKind& KindOf<UnresolvedHint>();

}  // namespace firesteel::core
