#include "plan/partition_nodes.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<Repartition>();
template const NodeKind& KindOf<MergePartitions>();
template const NodeKind& KindOf<SortPartitions>();
template const NodeKind& KindOf<Tail>();

std::vector<Attribute> Repartition::Output(const Inputs& inputs) const { return inputs.front()->output(); }
std::vector<Attribute> MergePartitions::Output(const Inputs& inputs) const { return inputs.front()->output(); }
std::vector<Attribute> SortPartitions::Output(const Inputs& inputs) const { return inputs.front()->output(); }
std::vector<Attribute> Tail::Output(const Inputs& inputs) const { return inputs.front()->output(); }

bool OnlyMovesRows(const Plan& node) {
  return node.Is<Repartition>() || node.Is<MergePartitions>() || node.Is<SortPartitions>();
}

}  // namespace firesteel::core
