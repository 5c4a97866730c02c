#include "sql/command_grammar.h"
#include "sql/default_collation.h"

namespace firesteel::core {
namespace {

bool AcceptPropertiesWord(Cursor& sql) { return sql.Accept("DBPROPERTIES") || sql.Accept("PROPERTIES"); }

}  // namespace

bool AcceptDatabaseWord(Cursor& sql) {
  return sql.Accept("DATABASE") || sql.Accept("SCHEMA") || sql.Accept("NAMESPACE");
}

PlanPtr ParseCreateDatabase(Cursor& sql, uint32_t begin) {
  CreateDatabase create{.if_not_exists = sql.Accept({"IF", "NOT", "EXISTS"})};
  create.name = ParseNameParts(sql);
  while (!AtStatementEnd(sql)) {
    RefuseDefaultCollation(sql);
    if (sql.Accept("LOCATION")) {
      create.location = ParseString(sql);
    } else if (sql.Accept("COMMENT")) {
      create.comment = ParseString(sql);
    } else if (sql.Accept("WITH") && AcceptPropertiesWord(sql)) {
      create.properties = ParseOptions(sql);
    } else {
      sql.FailExpecting("COMMENT, LOCATION or WITH DBPROPERTIES");
    }
  }
  return MakeStatement(sql, begin, std::move(create));
}

PlanPtr ParseAlterDatabase(Cursor& sql, uint32_t begin) {
  AlterDatabase alter{.name = ParseNameParts(sql)};
  RefuseDefaultCollation(sql);
  if (!sql.Accept("SET")) FailUnsupportedCommand(sql, "ALTER DATABASE");
  if (sql.Accept("LOCATION")) {
    alter.location = ParseString(sql);
  } else {
    if (!AcceptPropertiesWord(sql)) sql.FailExpecting("DBPROPERTIES or LOCATION");
    alter.properties = ParseOptions(sql);
  }
  return MakeStatement(sql, begin, std::move(alter));
}

PlanPtr ParseDropDatabase(Cursor& sql, uint32_t begin) {
  DropDatabase drop{.if_exists = sql.Accept({"IF", "EXISTS"})};
  drop.name = ParseNameParts(sql);
  drop.cascade = !sql.Accept("RESTRICT") && sql.Accept("CASCADE");
  return MakeStatement(sql, begin, std::move(drop));
}

PlanPtr ParseUse(Cursor& sql, uint32_t begin) {
  if (sql.Peek(1).IsName()) AcceptDatabaseWord(sql);
  UseDatabase use{.name = ParseNameParts(sql)};
  return MakeStatement(sql, begin, std::move(use));
}

PlanPtr ParseComment(Cursor& sql, uint32_t begin) {
  sql.Expect("ON");
  const bool is_database = AcceptDatabaseWord(sql);
  if (!is_database && !sql.Accept("TABLE")) FailUnsupportedCommand(sql, "COMMENT ON");
  const NameParts name = ParseNameParts(sql);
  sql.Expect("IS");
  const std::string comment = sql.Accept("NULL") ? "" : ParseString(sql);
  if (is_database) return MakeStatement(sql, begin, AlterDatabase{.name = name, .comment = comment});
  return MakeStatement(sql, begin, SetTableProperties{.name = name, .is_view = false, .set = {{"comment", comment}}});
}

}  // namespace firesteel::core
