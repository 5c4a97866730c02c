#include "plan/fragment_nodes.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<KeysOfStage>();
template const NodeKind& KindOf<ReadTable>();
template const NodeKind& KindOf<ReadStage>();
template const NodeKind& KindOf<ReadFragments>();
template const NodeKind& KindOf<BroadcastJoin>();
template const NodeKind& KindOf<BroadcastHint>();

std::vector<Attribute> ReadTable::Output(const Inputs& /*inputs*/) const { return columns; }
std::vector<Attribute> ReadStage::Output(const Inputs& /*inputs*/) const { return columns; }
std::vector<Attribute> ReadFragments::Output(const Inputs& /*inputs*/) const { return columns; }
std::vector<Attribute> BroadcastJoin::Output(const Inputs& inputs) const { return inputs.front()->output(); }
std::vector<Attribute> BroadcastHint::Output(const Inputs& inputs) const { return inputs.front()->output(); }

}  // namespace firesteel::core
