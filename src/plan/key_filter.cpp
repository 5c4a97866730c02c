#include "plan/key_filter.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<KeyFilter>();

}  // namespace firesteel::core
