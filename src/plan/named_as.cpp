#include "plan/named_as.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<NamedAsCall>();

}  // namespace firesteel::core
