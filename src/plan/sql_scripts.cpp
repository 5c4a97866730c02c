#include "plan/sql_scripts.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<SqlScript>();
template const NodeKind& KindOf<ScriptBlock>();
template const NodeKind& KindOf<ScriptStatement>();
template const NodeKind& KindOf<ScriptChoice>();
template const NodeKind& KindOf<ScriptLoop>();
template const NodeKind& KindOf<ScriptJump>();

}  // namespace firesteel::core
