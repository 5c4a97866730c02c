#include "plan/shared_rows.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<ShareRows>();
template const NodeKind& KindOf<ReadShared>();

int64_t NewSharedRowsId() { return static_cast<int64_t>(NewColumnId()); }

std::vector<Attribute> ShareRows::Output(const Inputs& inputs) const { return inputs[1]->output(); }
std::vector<Attribute> ReadShared::Output(const Inputs& /*inputs*/) const { return columns; }

}  // namespace firesteel::core
