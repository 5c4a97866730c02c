#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "plan/table_statements.h"
#include "sql/grammar.h"

// The rules that the files for commands share. Those that give a plan start after the statement's first word, which
// began at `begin`.
namespace firesteel::core {

template <typename Statement>
PlanPtr MakeStatement(const Cursor& sql, uint32_t begin, Statement statement, std::vector<PlanPtr> inputs = {}) {
  return MakePlan(std::move(statement), std::move(inputs), sql.Since(begin));
}

// queries.cpp

/// What follows WITH.
std::vector<CommonTable> ParseCommonTables(Cursor& sql);

// identifier_clause.cpp

/// Under spark.sql.legacy.identifierClause, throws at an IDENTIFIER clause. It can then be only the whole name of a
/// table, a function or a column in an expression.
void RejectLegacyIdentifier(const Cursor& sql);

/// A name that IDENTIFIER may spell only under today's rules.
NameParts ParseInnerName(Cursor& sql);

// parameters.cpp

/// Throws if the statement has both ? and :name, and values for both.
void CheckMarkersAreOfOneKind(const Cursor& sql);

/// The value of `expr` if it is a constant, which may read variables.
std::optional<Value> EvaluateWhileParsing(const Cursor& sql, const ExprPtr& expr);

// commands.cpp

inline constexpr ErrorClass kDuplicateClause{"DUPLICATE_CLAUSES", "42614", ErrorKind::kParse};
inline constexpr ErrorClass kDuplicateKey{"DUPLICATE_KEY", "23505", ErrorKind::kParse};
inline constexpr ErrorClass kInvalidSetSyntax{"INVALID_SET_SYNTAX", "42000", ErrorKind::kParse};
inline constexpr ErrorClass kUnsupportedTableOperation{"UNSUPPORTED_FEATURE.TABLE_OPERATION", "0A000",
                                                       ErrorKind::kAnalysis};

bool AtStatementEnd(const Cursor& sql);

/// Names the statement by the words read so far and the next one.
[[noreturn]] void FailUnsupportedCommand(const Cursor& sql, std::string_view words, std::string_view alternative = {});

/// The text from `begin` to the end of the last token taken.
std::string TextSince(const Cursor& sql, uint32_t begin);

std::string ParseOptionKey(Cursor& sql);

/// `(key = 'value', ...)`
std::vector<Option> ParseOptions(Cursor& sql);

/// A string, or a parameter that stands for one.
bool AtText(const Cursor& sql);

/// `[LIKE] 'pattern'`
std::optional<std::string> AcceptPattern(Cursor& sql);

// database_commands.cpp

/// DATABASE, SCHEMA or NAMESPACE.
bool AcceptDatabaseWord(Cursor& sql);

/// These start after that word.
PlanPtr ParseCreateDatabase(Cursor& sql, uint32_t begin);
PlanPtr ParseAlterDatabase(Cursor& sql, uint32_t begin);
PlanPtr ParseDropDatabase(Cursor& sql, uint32_t begin);

PlanPtr ParseUse(Cursor& sql, uint32_t begin);
PlanPtr ParseComment(Cursor& sql, uint32_t begin);

// table_commands.cpp

/// Starts after TABLE. `table` has what the words before it say.
PlanPtr ParseCreateTable(Cursor& sql, uint32_t begin, CreateTable table);

PlanPtr ParseAlter(Cursor& sql, uint32_t begin);
PlanPtr ParseAnalyze(Cursor& sql, uint32_t begin);

// partition_commands.cpp

/// `PARTITION (a = 1, b)`; empty if there is none.
PartitionSpec AcceptPartitionSpec(Cursor& sql);

/// The same where each column needs a value.
PartitionSpec AcceptPartitionValues(Cursor& sql);

/// The forms of ALTER TABLE that concern partitions. Starts after the table's name.
PlanPtr AcceptPartitionChange(Cursor& sql, uint32_t begin, const NameParts& table);

PlanPtr ParseTruncate(Cursor& sql, uint32_t begin);
PlanPtr ParseRepair(Cursor& sql, uint32_t begin);

// insert_commands.cpp

PlanPtr ParseInsert(Cursor& sql, uint32_t begin);
PlanPtr ParseLoad(Cursor& sql, uint32_t begin);

/// A statement that inserts, but starts with WITH or FROM.
PlanPtr AcceptLaterInsert(Cursor& sql);

// view_commands.cpp

/// `WITH SCHEMA mode`
std::optional<ViewSchemaMode> AcceptViewSchemaMode(Cursor& sql);

/// These start after VIEW.
PlanPtr ParseCreateTemporaryView(Cursor& sql, uint32_t begin, bool replace, bool global);
PlanPtr ParseCreatePermanentView(Cursor& sql, uint32_t begin, bool replace);

/// Starts at AS.
PlanPtr ParseViewQuery(Cursor& sql, uint32_t begin, CreatePermanentView view);

PlanPtr ParseCache(Cursor& sql, uint32_t begin);
PlanPtr ParseUncache(Cursor& sql, uint32_t begin);
PlanPtr ParseRefresh(Cursor& sql, uint32_t begin);

// function_commands.cpp

/// These start after FUNCTION.
PlanPtr ParseCreateFunction(Cursor& sql, uint32_t begin, bool replace, bool temporary);
PlanPtr ParseDropFunction(Cursor& sql, uint32_t begin, bool temporary);
PlanPtr ParseDescribeFunction(Cursor& sql, uint32_t begin);

PlanPtr AcceptShowFunctions(Cursor& sql, uint32_t begin);

// show_commands.cpp

PlanPtr ParseDescribe(Cursor& sql, uint32_t begin);
PlanPtr ParseShow(Cursor& sql, uint32_t begin);

// variable_commands.cpp

/// VAR or VARIABLE, where a name or a list of them follows.
bool AcceptVariableWord(Cursor& sql);

PlanPtr ParseDeclare(Cursor& sql, uint32_t begin);
PlanPtr ParseExecute(Cursor& sql, uint32_t begin);

/// Starts after VAR.
PlanPtr ParseSetVariables(Cursor& sql, uint32_t begin);

// sql_scripts.cpp

PlanPtr ParseSqlScript(Cursor& sql, uint32_t begin);

}  // namespace firesteel::core
