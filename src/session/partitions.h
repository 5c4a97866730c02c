#pragma once

#include <set>
#include <string>

#include "plan/table_statements.h"
#include "session/session.h"

// A table has a partition if a statement has declared it, or, unless it tracks its partitions, if it has rows in it.
namespace firesteel::core {

inline constexpr ErrorClass kPartitionExists{"PARTITIONS_ALREADY_EXIST", "428FT", ErrorKind::kAnalysis};

/// An unresolved test for the rows of a partition. It holds for all rows if `partition` gives no value.
ExprPtr PartitionCondition(const PartitionSpec& partition, const CatalogTable& table, Session& session,
                           QueryContext& context);

/// Those that agree with the values that `partition` gives. This scans the table.
std::set<PartitionTexts> ListPartitions(const PartitionSpec& partition, const CatalogTable& table, Session& session,
                                        QueryContext& context);

/// The same, but only the declared ones, and with no scan.
std::set<PartitionTexts> ListDeclaredPartitions(const PartitionSpec& partition, const CatalogTable& table,
                                                Session& session, QueryContext& context);

/// Throws unless `partition` gives a value for each partition column.
PartitionTexts NamePartition(const PartitionSpec& partition, const CatalogTable& table, Session& session,
                             QueryContext& context);

/// The same, but it throws too if there is no such partition.
PartitionTexts GetPartition(const PartitionSpec& partition, const CatalogTable& table, Session& session,
                            QueryContext& context);

[[noreturn]] void FailNoSuchPartition(const CatalogTable& table);

/// Throws if `partition` is new and would take the folder of another, such as one that was renamed from it.
void CheckHasOwnFolder(const CatalogTable& table, const PartitionTexts& partition);

/// The entry of an external table, once the catalog alone says which partitions it has.
CatalogTablePtr TrackPartitions(const CatalogTablePtr& table, Session& session, QueryContext& context);

/// Call after a write. Records which partitions were dropped and which were declared, and discards the statistics.
void RecordWrite(Session& session, const CatalogTable& table, const std::set<PartitionTexts>& dropped,
                 const std::set<PartitionTexts>& declared);

}  // namespace firesteel::core
