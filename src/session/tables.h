#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/table_statements.h"
#include "scheduler/stored_table.h"
#include "session/command.h"

// What the commands on tables and views have in common.
namespace firesteel::core {

inline constexpr ErrorClass kTableExists{"TABLE_OR_VIEW_ALREADY_EXISTS", "42P07", ErrorKind::kAnalysis};
inline constexpr ErrorClass kExpectedView{"EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE", "42809", ErrorKind::kAnalysis};
inline constexpr ErrorClass kExpectedTable{"EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "42809", ErrorKind::kAnalysis};
inline constexpr ErrorClass kExpectedPermanent{"EXPECT_PERMANENT_VIEW_NOT_TEMP", "42809", ErrorKind::kAnalysis};
inline constexpr ErrorClass kNoSuchColumn{"COLUMN_NOT_FOUND", "42703", ErrorKind::kAnalysis};
inline constexpr ErrorClass kCannotAlter{"UNSUPPORTED_FEATURE.TABLE_OPERATION", "0A000", ErrorKind::kAnalysis};
inline constexpr ErrorClass kWrongKindOfObject{"WRONG_COMMAND_FOR_OBJECT_TYPE", "42809", ErrorKind::kAnalysis};

/// What DESCRIBE says of everything in a catalog in memory, so that no one takes it to be stored.
inline constexpr std::string_view kLifetimeNote = "Lasts only as long as this engine runs";

/// All rows of a table or of any kind of view.
AnalyzedPlan AnalyzeName(const Session& session, const NameParts& name, QueryContext& context);

/// Their columns. No file is opened for those of a table.
Schema SchemaOfName(Session& session, const NameParts& name, QueryContext& context);

/// "MANAGED", "EXTERNAL" or "VIEW".
std::string_view TableKindName(TableKind kind);

/// nullptr if there is none, or if a temporary view hides it.
CatalogTablePtr FindPermanent(Session& session, const NameParts& name, const QueryContext& context);

/// Throws if there is none, or if the name is a temporary view's.
CatalogTablePtr GetPermanent(Session& session, const NameParts& name, const QueryContext& context);

/// The same, but it throws for a permanent view too.
CatalogTablePtr GetTable(Session& session, const NameParts& name, const QueryContext& context);

/// Throws unless the name has only letters, digits and underscores.
void CheckNewName(const std::string& name);

/// An entry with only its name set. Throws if the name is invalid or its database is missing.
CatalogTable NewCatalogEntry(Session& session, const NameParts& name, const QueryContext& context);

/// Metastore::Exchange, which throws if another statement got there first.
void Commit(Session& session, const CatalogTablePtr& removed, std::optional<CatalogTable> added);

/// Runs a statement again for as long as it fails only because another one changed its table first.
PlanPtr RunUntilUndisturbed(Command::Run run, const Plan& statement, Session& session, QueryContext& context);

/// The same as a command, for statements that cost little to repeat.
template <Command::Run kRun>
PlanPtr Retrying(const Plan& statement, Session& session, QueryContext& context) {
  return RunUntilUndisturbed(kRun, statement, session, context);
}

/// Applies `change` to whatever entry `table` has by now, again if another statement gets there first. Does nothing if
/// the table has been dropped or replaced.
void UpdateEntry(Session& session, const CatalogTable& table, const std::function<void(CatalogTable&)>& change);

/// Waits for other writers of a managed table. Throws if the table has been dropped or replaced meanwhile.
/// An external table has no lock.
WriteLock LockForWriting(Session& session, const CatalogTable& table, const QueryContext& context);

const WritableTable& RowsOf(const CatalogTable& managed);

/// Gives a managed table new `rows`, to which one Append may add before the table is committed.
void StartRows(CatalogTable& managed, const Catalog& catalog, const Settings& settings);

/// With its comment, default and length in the metadata. Throws if the default is invalid.
Field DefineColumn(const ColumnDefinition& column, Session& session, QueryContext& context);

/// Gives the columns in the files of a Hive table the types that its SerDe reads them in.
void UseSerdeTypes(CatalogTable& table);

/// Throws if two have one name.
void CheckDistinctColumns(const Schema& schema, const Settings& settings);

void PutProperties(const std::vector<Option>& given, Properties& properties);

/// "varchar(3)" where the engine has "string".
std::string DeclaredType(const Field& column);

/// The pattern of SHOW: `*` stands for any text, `|` separates alternatives, and case is ignored. No pattern matches
/// all.
bool MatchesPattern(const std::string& name, const std::optional<std::string>& pattern);

struct ListedTable {
  std::string database;  ///< Empty for a session's own temporary view.
  std::string name;
  CatalogTablePtr permanent;  ///< Null for a temporary view.
};

/// Those of a database, and then the session's temporary views.
std::vector<ListedTable> ListTables(Session& session, const NameParts& database,
                                    const std::optional<std::string>& pattern, const QueryContext& context);

}  // namespace firesteel::core
