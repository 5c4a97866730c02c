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

// commands.cpp

bool AtStatementEnd(const Cursor& sql);

/// Names the statement by the words read so far and the next one.
[[noreturn]] void FailUnsupportedCommand(const Cursor& sql, std::string_view words, std::string_view alternative = {});

/// The text from `begin` to the end of the last token taken.
std::string TextSince(const Cursor& sql, uint32_t begin);

std::string ParseOptionKey(Cursor& sql);

/// `(key = 'value', ...)`
std::vector<Option> ParseOptions(Cursor& sql);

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

/// `PARTITION (a = 1, b)`; empty if there is none.
PartitionSpec AcceptPartitionSpec(Cursor& sql);

PlanPtr ParseInsert(Cursor& sql, uint32_t begin);
PlanPtr ParseTruncate(Cursor& sql, uint32_t begin);
PlanPtr ParseAlter(Cursor& sql, uint32_t begin);
PlanPtr ParseAnalyze(Cursor& sql, uint32_t begin);
PlanPtr ParseRepair(Cursor& sql, uint32_t begin);

// view_commands.cpp

/// These start after VIEW.
PlanPtr ParseCreateTemporaryView(Cursor& sql, uint32_t begin, bool replace, bool global);
PlanPtr ParseCreatePermanentView(Cursor& sql, uint32_t begin, bool replace);

/// Starts at AS.
PlanPtr ParseViewQuery(Cursor& sql, uint32_t begin, CreatePermanentView view);

PlanPtr ParseCache(Cursor& sql, uint32_t begin);
PlanPtr ParseUncache(Cursor& sql, uint32_t begin);
PlanPtr ParseRefresh(Cursor& sql, uint32_t begin);

// function_commands.cpp

/// Starts after FUNCTION.
PlanPtr ParseCreateFunction(Cursor& sql, uint32_t begin, bool replace);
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

}  // namespace firesteel::core
