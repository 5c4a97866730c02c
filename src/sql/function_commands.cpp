#include <algorithm>

#include "plan/sql_functions.h"
#include "plan/subqueries.h"
#include "sql/command_grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kReplaceIfNotExists{"INVALID_SQL_SYNTAX.CREATE_ROUTINE_WITH_IF_NOT_EXISTS_AND_REPLACE", "42000",
                                         ErrorKind::kParse};
constexpr ErrorClass kTemporaryIfNotExists{"INVALID_SQL_SYNTAX.CREATE_TEMP_FUNC_WITH_IF_NOT_EXISTS", "42000",
                                           ErrorKind::kParse};
constexpr ErrorClass kTemporaryInDatabase{"INVALID_SQL_SYNTAX.CREATE_TEMP_FUNC_WITH_DATABASE", "42000",
                                          ErrorKind::kParse};
constexpr ErrorClass kMultiPartName{"INVALID_SQL_SYNTAX.MULTI_PART_NAME", "42000", ErrorKind::kParse};
constexpr ErrorClass kGeneratedParameter{"INVALID_SQL_SYNTAX.CREATE_FUNC_WITH_GENERATED_COLUMNS_AS_PARAMETERS", "42000",
                                         ErrorKind::kParse};
constexpr ErrorClass kConstrainedParameter{"INVALID_SQL_SYNTAX.CREATE_FUNC_WITH_COLUMN_CONSTRAINTS", "42000",
                                           ErrorKind::kParse};
constexpr ErrorClass kNotNull{"USER_DEFINED_FUNCTIONS.NOT_NULL_ON_FUNCTION_PARAMETERS", "42601", ErrorKind::kAnalysis};
constexpr ErrorClass kBodyIsNoQuery{"USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_BODY_MUST_BE_A_QUERY", "42601",
                                    ErrorKind::kAnalysis};
constexpr ErrorClass kUnsupportedCharacteristic{"UNSUPPORTED_FEATURE", "0A000", ErrorKind::kParse};

SqlParameter ParseTypedName(Cursor& sql, bool takes_default) {
  SqlParameter parameter{.name = ParseName(sql), .type = ParseType(sql)};
  while (true) {
    const Origin origin = sql.OriginOf(sql.Peek());
    if (sql.At({"NOT", "NULL"})) FailAt(origin, kNotNull, "A function's parameters and results may always be NULL.");
    if (sql.At("GENERATED")) FailAt(origin, kGeneratedParameter, "A parameter cannot be generated.");
    if (IsAnyOf(sql.Peek(), {"CHECK", "CONSTRAINT", "PRIMARY", "REFERENCES", "UNIQUE"})) {
      FailAt(origin, kConstrainedParameter, "A parameter takes no constraint.");
    }
    if (takes_default && parameter.default_value == nullptr && sql.Accept("DEFAULT")) {
      parameter.default_value = ParseExpr(sql);
    } else if (sql.Accept("COMMENT")) {
      ParseString(sql);
    } else {
      return parameter;
    }
  }
}

SqlParameter ParseSqlParameter(Cursor& sql) { return ParseTypedName(sql, /*takes_default=*/true); }
SqlParameter ParseResultColumn(Cursor& sql) { return ParseTypedName(sql, /*takes_default=*/false); }

/// Gives the kind of clause that it read, or nothing. Most say what the body itself says.
std::string_view AcceptCharacteristic(Cursor& sql, CreateFunction& create) {
  if (sql.Accept("COMMENT")) {
    create.function.comment = ParseString(sql);
    return "COMMENT";
  }
  if (sql.Accept({"CONTAINS", "SQL"})) {
    create.reads_no_table = true;
    return "Data access";
  }
  if (sql.Accept({"READS", "SQL", "DATA"})) return "Data access";
  if (sql.Accept({"LANGUAGE", "SQL"})) return "LANGUAGE";
  if (sql.Accept("DETERMINISTIC") || sql.Accept({"NOT", "DETERMINISTIC"})) return "DETERMINISTIC";
  if (sql.Accept({"CALLED", "ON", "NULL", "INPUT"})) return "CALLED ON NULL INPUT";
  if (sql.Accept({"SQL", "SECURITY", "DEFINER"})) return "SQL SECURITY";
  if (IsAnyOf(sql.Peek(), {"LANGUAGE", "MODIFIES", "NO", "RETURNS", "SPECIFIC", "SQL"})) {
    FailAt(sql.OriginOf(sql.Peek()), kUnsupportedCharacteristic, "A SQL function does not take this clause.");
  }
  return {};
}

void ParseCharacteristics(Cursor& sql, CreateFunction& create) {
  std::vector<std::string_view> seen;
  while (true) {
    const uint32_t begin = sql.offset();
    const std::string_view kind = AcceptCharacteristic(sql, create);
    if (kind.empty()) return;
    if (std::ranges::contains(seen, kind)) FailAt(sql.Since(begin), kDuplicateClause, "{} is given twice.", kind);
    seen.push_back(kind);
  }
}

bool AtQuery(const Cursor& sql) {
  if (!sql.OpensQuery())
    return IsAnyOf(sql.Peek(), {"SELECT", "WITH", "VALUES", "FROM", "TABLE"}) && !EndsItem(sql.Peek(1));
  const Token& next = sql.PeekPastGroup();
  return EndsItem(next) || IsAnyOf(next, {"UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT", "|>"});
}

/// A SELECT of one item and nothing else is just that item.
ExprPtr ParseScalarBody(Cursor& sql) {
  if (!AtQuery(sql)) return ParseExpr(sql);
  const PlanPtr query = ParseQuery(sql);
  const auto* select = query->As<UnresolvedSelect>();
  if (select == nullptr || !query->input()->Is<UnresolvedTable>() || select->items.size() > 1 ||
      select->items.front()->Is<UnresolvedStar>() || select->group_by.has_value() || select->having != nullptr) {
    return MakeUnresolved(UnresolvedSubquery{.query = query}, {}, query->origin());
  }
  const ExprPtr& item = select->items.front();
  return item->Is<Alias>() ? item->child() : item;
}

void ParseSqlDefinition(Cursor& sql, CreateFunction& create) {
  SqlFunctionCall& function = create.function;
  sql.Expect("(");
  if (!sql.At(")")) function.parameters = ParseList(sql, ParseSqlParameter);
  sql.Expect(")");
  const bool gives_table = sql.Accept({"RETURNS", "TABLE"});
  if (gives_table && sql.At("(")) function.result_columns = ParseListInParentheses(sql, ParseResultColumn);
  if (!gives_table && sql.Accept("RETURNS")) function.result_type = ParseType(sql);
  ParseCharacteristics(sql, create);
  sql.Expect("RETURN");
  if (!gives_table) {
    function.body = ParseScalarBody(sql);
  } else if (AtQuery(sql)) {
    function.query = ParseQuery(sql);
  } else {
    FailAt(ParseExpr(sql)->origin(), kBodyIsNoQuery, "A function that returns a table needs a query after RETURN.");
  }
}

void ParseJavaDefinition(Cursor& sql, SqlFunctionCall& function) {
  function.java_class = ParseString(sql);
  if (!sql.Accept("USING")) return;
  do {
    if (!sql.Accept("JAR") && !sql.Accept("FILE")) sql.Expect("ARCHIVE");
    ParseString(sql);
  } while (sql.Accept(","));
}

void CheckModifiers(const CreateFunction& create, const Origin& origin) {
  if (create.if_not_exists && create.replace) {
    FailAt(origin, kReplaceIfNotExists, "Write OR REPLACE or IF NOT EXISTS, not both.");
  }
  if (!create.temporary) return;
  if (create.if_not_exists) FailAt(origin, kTemporaryIfNotExists, "A temporary function takes OR REPLACE instead.");
  if (create.name.size() > 1) {
    FailAt(origin, create.name.size() == 2 ? kTemporaryInDatabase : kMultiPartName,
           "A temporary function belongs to no database, so its name has one part.");
  }
}

}  // namespace

PlanPtr ParseCreateFunction(Cursor& sql, uint32_t begin, bool replace, bool temporary) {
  CreateFunction create{
      .temporary = temporary, .replace = replace, .if_not_exists = sql.Accept({"IF", "NOT", "EXISTS"})};
  create.name = ParseNameParts(sql);
  CheckModifiers(create, sql.Since(begin));
  const uint32_t definition = sql.offset();
  if (sql.Accept("AS")) {
    ParseJavaDefinition(sql, create.function);
  } else {
    ParseSqlDefinition(sql, create);
  }
  create.function.text = TextSince(sql, definition);
  return MakeStatement(sql, begin, std::move(create));
}

PlanPtr ParseDropFunction(Cursor& sql, uint32_t begin, bool temporary) {
  DropFunction drop{.temporary = temporary, .if_exists = sql.Accept({"IF", "EXISTS"})};
  drop.name = ParseNameParts(sql);
  if (temporary && drop.name.size() > 1) {
    FailAt(sql.Since(begin), kMultiPartName, "The name of a temporary function has one part.");
  }
  return MakeStatement(sql, begin, std::move(drop));
}

PlanPtr ParseDescribeFunction(Cursor& sql, uint32_t begin) {
  DescribeFunction describe{.extended = !EndsItem(sql.Peek(1)) && sql.Accept("EXTENDED")};
  if (AtText(sql)) {
    describe.name = {ParseString(sql)};
  } else if (sql.Peek().kind == TokenKind::kSymbol) {
    describe.name = {std::string(sql.Take().text)};
  } else {
    describe.name = ParseNameParts(sql);
  }
  return MakeStatement(sql, begin, std::move(describe));
}

PlanPtr AcceptShowFunctions(Cursor& sql, uint32_t begin) {
  ShowFunctions show;
  if (sql.Accept({"USER", "FUNCTIONS"})) {
    show.built_in = false;
  } else if (sql.Accept({"SYSTEM", "FUNCTIONS"})) {
    show.registered = false;
  } else if (!sql.Accept("FUNCTIONS") && !sql.Accept({"ALL", "FUNCTIONS"})) {
    return nullptr;
  }
  if (sql.Accept("FROM") || sql.Accept("IN")) show.database = ParseNameParts(sql);
  const bool has_like = sql.Accept("LIKE");
  if (sql.Peek().IsName()) {
    NameParts name = ParseNameParts(sql);
    show.pattern = name.back();
    name.pop_back();
    if (show.database.empty()) show.database = std::move(name);
  } else if (has_like || AtText(sql)) {
    show.pattern = ParseString(sql);
  }
  return MakeStatement(sql, begin, std::move(show));
}

}  // namespace firesteel::core
