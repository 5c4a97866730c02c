#include "plan/table_statements.h"

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<CreateDatabase>();
template const NodeKind& KindOf<AlterDatabase>();
template const NodeKind& KindOf<DropDatabase>();
template const NodeKind& KindOf<UseDatabase>();
template const NodeKind& KindOf<UseCatalog>();
template const NodeKind& KindOf<DescribeDatabase>();
template const NodeKind& KindOf<ShowNames>();
template const NodeKind& KindOf<CreateTable>();
template const NodeKind& KindOf<DropTable>();
template const NodeKind& KindOf<Insert>();
template const NodeKind& KindOf<MultiInsert>();
template const NodeKind& KindOf<InsertDirectory>();
template const NodeKind& KindOf<LoadData>();
template const NodeKind& KindOf<AddPartitions>();
template const NodeKind& KindOf<SetPartitionLocation>();
template const NodeKind& KindOf<RenamePartition>();
template const NodeKind& KindOf<RecoverPartitions>();
template const NodeKind& KindOf<DeletePartitions>();
template const NodeKind& KindOf<RenameTable>();
template const NodeKind& KindOf<SetTableProperties>();
template const NodeKind& KindOf<AddColumns>();
template const NodeKind& KindOf<AlterColumn>();
template const NodeKind& KindOf<ClusterTable>();
template const NodeKind& KindOf<SetTableStorage>();
template const NodeKind& KindOf<AnalyzeTable>();
template const NodeKind& KindOf<AnalyzeDatabase>();
template const NodeKind& KindOf<SetViewSchemaMode>();
template const NodeKind& KindOf<ShowTableDetails>();
template const NodeKind& KindOf<CreatePermanentView>();
template const NodeKind& KindOf<DescribeTable>();
template const NodeKind& KindOf<ShowOfTable>();
template const NodeKind& KindOf<CacheTable>();
template const NodeKind& KindOf<UncacheTable>();
template const NodeKind& KindOf<ClearTheCache>();
template const NodeKind& KindOf<RefreshTable>();
template const NodeKind& KindOf<RefreshPath>();
template const NodeKind& KindOf<DeclareVariables>();
template const NodeKind& KindOf<SetVariables>();
template const NodeKind& KindOf<DropVariable>();

}  // namespace firesteel::core
