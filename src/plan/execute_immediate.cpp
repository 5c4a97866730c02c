#include "plan/execute_immediate.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<ExecuteImmediate>();

}  // namespace firesteel::core
