#include "plan/statements.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<CreateView>();
template const NodeKind& KindOf<DropView>();
template const NodeKind& KindOf<SetSetting>();
template const NodeKind& KindOf<ShowSettings>();
template const NodeKind& KindOf<ResetSettings>();
template const NodeKind& KindOf<Explain>();
template const NodeKind& KindOf<Describe>();
template const NodeKind& KindOf<ShowTables>();

}  // namespace firesteel::core
