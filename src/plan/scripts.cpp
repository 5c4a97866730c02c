#include "plan/scripts.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<UnresolvedScript>();
template const NodeKind& KindOf<RunScript>();

std::vector<Attribute> RunScript::Output(const Inputs& /*inputs*/) const { return {line}; }

}  // namespace firesteel::core
