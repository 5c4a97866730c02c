#include "plan/sql_functions.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<SqlFunctionCall>();
template const NodeKind& KindOf<CreateFunction>();
template const NodeKind& KindOf<DropFunction>();
template const NodeKind& KindOf<RefreshFunction>();
template const NodeKind& KindOf<ShowFunctions>();
template const NodeKind& KindOf<DescribeFunction>();

}  // namespace firesteel::core
