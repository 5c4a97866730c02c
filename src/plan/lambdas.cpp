#include "plan/lambdas.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<UnresolvedLambda>();
template const NodeKind& KindOf<Lambda>();
template const NodeKind& KindOf<LambdaVariable>();
template const NodeKind& KindOf<HigherOrderCall>();

}  // namespace firesteel::core
