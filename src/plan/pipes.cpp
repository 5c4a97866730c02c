#include "plan/pipes.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<UnresolvedPipe>();
template const NodeKind& KindOf<PipeBoundary>();

}  // namespace firesteel::core
